// Decides how much of the input a rank gets when it asks for work.
//
// Long runs spare the root messages, and keep the ranks in different files. Short ones let the ranks finish
// together. So a run is half of the rank's share of what is left, and a rank asks about log(input) times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace rankfold {

// All amounts are costs, as Splits defines them.
class RunSizer {
 public:
  struct Limits {
    std::uint64_t cost = std::numeric_limits<std::uint64_t>::max();
    double seconds = std::numeric_limits<double>::infinity();
    // A rank that has been slow is taken to stay so, and gets shorter runs.
    bool speeds_last = true;
  };

  RunSizer(std::size_t ranks, std::uint64_t total, Limits limits);

  // What a rank has finished so far, and how long that took.
  struct Done {
    double cost = 0;
    double seconds = 0;
  };

  std::uint64_t next(std::size_t rank, Done done, std::uint64_t left);

 private:
  Limits limits_;
  double share_;
  std::vector<Done> by_rank_;
  Done by_all_;
};

}  // namespace rankfold

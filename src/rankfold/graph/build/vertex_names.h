// The ids of the vertices, by number. Each rank has some runs of them, and no rank has them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/graph/build/links.h"
#include "rankfold/graph/build/record_spool.h"

namespace rankfold {

class VertexNames {
 public:
  struct Run {
    Run(PagePool& pool, std::size_t run_index) : index(run_index), names(pool), writer(pool, names) {}

    void add(std::string_view name) {
      writer.add(name);
      bytes += name.size();
      ++count;
    }

    std::size_t index;
    Spool names;
    TextWriter writer;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    // Set by finish().
    std::uint64_t first = 0;
    std::uint64_t first_byte = 0;
  };

  VertexNames(World& world, PagePool& pool) : world_(world), pool_(pool) {}

  // Vertices are numbered in order of their run's index, which no other rank may use. A rank's own ascend.
  Run& begin_run(std::size_t index);
  // Collective. The functions below are valid after it.
  void finish();

  std::uint64_t vertices() const { return firsts_.back(); }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t first_of(std::size_t run) const { return firsts_[run]; }
  std::deque<Run>& runs() { return runs_; }

  // Calls f(first vertex, names) for some of this rank's at a time, in order.
  void for_each(const std::function<void(std::uint64_t, std::span<const std::string_view>)>& f);

  // Collective. `values` belong to the vertices from `first` on. Returns those of this rank's runs, in order.
  Buffer fetch(std::uint64_t first, std::span<const double> values) const;

 private:
  World& world_;
  PagePool& pool_;
  std::deque<Run> runs_;
  // For the runs of all ranks.
  std::vector<std::uint64_t> firsts_{0};
  std::vector<int> holders_;
  std::uint64_t bytes_ = 0;
};

}  // namespace rankfold

// Numbers the splits of a job's input, in a way that does not depend on the ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "rankfold/base/memory.h"

namespace rankfold {

class Inputs;

// A range of a file's bytes or rows, or the whole of a stream.
struct Split {
  std::uint64_t number;
  std::size_t file;
  std::uint64_t begin;
  std::uint64_t end;
  bool is_stream;
  bool is_packed = false;  // A range of a compressed file, which is split by its members.
};

// Consecutive splits that one rank reads: from `first` up to, but not including, `end`.
struct Run {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  int previous_taker = 0;  // The rank that has the run before it in this round.

  std::uint64_t size() const { return end - first; }
};

// The *cost* of a split is about the bytes of plain text that would take as long to read.
class Splits {
 public:
  enum class Kind : std::uint8_t {
    kSeekable,
    kStream,  // One split.
    kPipe,    // A stream that only the root can read.
    kPacked,  // Each split is a run of its own.
  };
  struct File {
    Kind kind;
    std::uint64_t size;  // In bytes or rows.
    std::uint64_t step;  // The size of a split.
    std::uint64_t cost;
    std::uint64_t together = 1;  // A run that ends within the file ends after a multiple of so many splits.
  };

  static File by_bytes(const Inputs& inputs, std::size_t file, bool is_filtered);
  static File by_members(std::uint64_t size, std::uint64_t step);

  Splits(Memory& memory, std::size_t files, std::function<File(std::size_t file)> describe);

  std::uint64_t count() const { return splits_before_.back(); }
  Split operator[](std::uint64_t number) const;
  // `number` may be count().
  std::uint64_t cost_before(std::uint64_t number) const;
  std::uint64_t cost_of(Run run) const { return cost_before(run.end) - cost_before(run.first); }

  // A run of about `cost`, and of one split at least. It ends with a file where one ends nearby, and a pipe
  // is a run of its own.
  Run run_from(std::uint64_t first, std::uint64_t cost) const;
  bool is_pipe(Run run) const { return describe_(file_of(run.first)).kind == Kind::kPipe; }
  bool has_stream(Run run) const;
  bool has_packed() const { return packed_count_ > 0; }
  bool are_all_packed() const { return packed_count_ == count(); }

 private:
  std::size_t file_of(std::uint64_t number) const;
  std::uint64_t keep_together(std::uint64_t first, std::uint64_t end) const;
  std::uint64_t end_near(std::uint64_t target, std::uint64_t slack) const;

  std::function<File(std::size_t)> describe_;
  Lease lease_;
  // For each file, and one more for the end.
  std::vector<std::uint64_t> splits_before_{0};
  std::vector<std::uint64_t> cost_before_{0};
  // Split numbers, ascending.
  std::vector<std::uint64_t> streams_;
  std::vector<std::uint64_t> loners_;  // The pipes, and the first split of each packed file.
  std::uint64_t packed_count_ = 0;
};

}  // namespace rankfold

// The rows that a parser has read and the job has not yet seen: few enough to stay in the cache, and
// enough to pay for one indirect call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory_resource>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/table/passed_over.h"

namespace rankfold {

// Says that all cells of a slot are entries of one dictionary, so that a job can work on their indices. The
// missing cell is an entry too.
struct CellDictionary {
  std::uint64_t id = 0;  // No two on a rank are the same. 0 stands for no dictionary.
  std::uint32_t size = 0;

  // An entry's bytes follow its index.
  static std::uint32_t index_of(std::string_view cell) {
    return load<std::uint32_t>(cell.data() - sizeof(std::uint32_t));
  }
};

class RowBatch {
 public:
  struct Fault {
    const char* record;
    BadRecord cause;
  };

  // `drain` uses the rows and the faults, which are then dropped.
  RowBatch(std::size_t width, std::function<void()> drain)
      : dictionaries(width),
        width_(width),
        capacity_(std::clamp<std::size_t>(kMostCells / std::max<std::size_t>(width, 1), 1, kMostRows)),
        cells_(capacity_ * width),
        records_(capacity_),
        drain_(std::move(drain)) {}
  // One without rows, for its room alone.
  RowBatch() : RowBatch(0, [] {}) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return size_; }
  std::size_t room() const { return capacity_ - size_; }

  // Row size() is the one being filled. Cells keep their old values until they are set.
  std::string_view* cells(std::size_t row) { return cells_.data() + (row * width_); }
  // The row's text in the block.
  std::string_view& record(std::size_t row) { return records_[row]; }

  void commit(std::string_view record) {
    records_[size_] = record;
    commit_rows(1);
  }
  // For rows whose record() is already set.
  void commit_rows(std::size_t count) {
    size_ += count;
    if (size_ == capacity_) flush();
  }
  // Called by a parser in place of commit().
  void reject(std::string_view record, const BadRecord& cause) {
    faults.push_back({record.data(), cause});
    if (faults.size() == kMostRows) flush();
  }
  // Room for a value that is not in the block as it is. Valid until the batch is drained.
  char* allocate(std::size_t bytes) { return static_cast<char*>(arena_.allocate(bytes + 1, 1)); }
  std::string_view keep(std::string_view text) {
    char* const copy = allocate(text.size());
    return {copy, text.copy(copy, text.size())};
  }

  void flush() {
    drain_();
    size_ = 0;
    faults.clear();
    arena_.release();
  }

  // For each slot. A source sets them for each batch, and whoever changes a slot's cells clears its own.
  std::vector<CellDictionary> dictionaries;
  std::vector<Fault> faults;
  PassedOver passed_over;  // The parser adds to it, and the reader takes it.

 private:
  static constexpr std::size_t kMostRows = 256;
  static constexpr std::size_t kMostCells = 1024;

  std::size_t width_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<std::string_view> records_;
  std::function<void()> drain_;
  std::vector<char> first_arena_block_ = std::vector<char>(std::size_t{1} << 15);
  std::pmr::monotonic_buffer_resource arena_{first_arena_block_.data(), first_arena_block_.size()};
};

}  // namespace rankfold

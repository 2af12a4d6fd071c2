// Reads a spool of records in the order of their bytes, however large it is.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/shuffle/sort/run_sorter.h"

namespace rankfold {

// What is too large to sort in memory is divided by sampled splitters, as often as it takes.
class SortedReader {
 public:
  // The bytes that sort fastest at once.
  static std::size_t ideal_run(const PagePool& pool);

  SortedReader(World& world, PagePool& pool) : world_(world), pool_(pool), sorter_(pool.memory()) {}

  // Drops what is left of the last spool. `is_uniform` says that all records are the same.
  void start(std::unique_ptr<Spool> records, bool is_uniform = false);
  // The next records, which last until the next call. Empty at the end.
  std::span<const Record> next();

 private:
  struct Part {
    std::unique_ptr<Spool> records;
    bool is_uniform;
  };

  bool load_run();
  bool fits(Spool& records) const;
  void divide(Spool& records);

  World& world_;
  PagePool& pool_;
  std::vector<Part> parts_;  // The next is last.
  std::vector<Page> run_;
  RunSorter sorter_;
  std::size_t given_ = 0;
  std::size_t run_size_ = 0;
  std::array<Record, 256> batch_{};
};

// A SortedReader, one record at a time.
class SortedCursor {
 public:
  SortedCursor(World& world, PagePool& pool) : world_(world), reader_(world, pool) {}

  void start(std::unique_ptr<Spool> records) {
    reader_.start(std::move(records));
    rest_ = reader_.next();
  }
  bool at_end() const { return rest_.empty(); }
  bool is_at(std::string_view key) const { return !at_end() && record().key == key; }
  const Record& record() const { return rest_.front(); }
  // Whether advance() ends the life of the records so far.
  bool is_last_of_batch() const { return rest_.size() == 1; }
  void advance() {
    rest_ = rest_.subspan(1);
    if (!rest_.empty()) return;
    world_.poll();
    rest_ = reader_.next();
  }

 private:
  World& world_;
  SortedReader reader_;
  std::span<const Record> rest_;
};

}  // namespace rankfold

// A stretch of input that holds whole records, and the reporting of those that are bad.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/base/segment.h"
#include "rankfold/io/input/inputs.h"
#include "rankfold/io/input/outline.h"

namespace rankfold {

class BadRecords;

struct Block {
  // Not empty, valid UTF-8, and padded. Every record ends with its separator: a file's last line gets a line
  // end if it has none.
  std::string_view text;
  std::size_t last_separator = 0;  // Its length.
  std::size_t file = 0;
  Segment segment;
  // For line numbers: where `text` starts in a file that can be read again, or else on which line.
  std::uint64_t offset = 0;
  std::uint64_t line = 0;
  BadRecords* bad_records = nullptr;
  // In a file that has an Outline: the last heading before `text`, if there is one, and what follows `text`.
  std::string_view heading{};
  Outline::Mark next_mark = Outline::Mark::kNone;
  bool ends_file = false;

  std::string_view without_last_separator() const { return text.substr(0, text.size() - last_separator); }
  // Throws "FILE:LINE: cause" for the record at `where` in `text`, or counts it under --skip-bad.
  void reject(const char* where, const BadRecord& error) const;
};

// Orders the errors of different ranks. Zero is kept for errors that have no place in the input.
std::uint64_t position_of(Segment segment);

class BadRecords {
 public:
  explicit BadRecords(const Inputs& inputs) : inputs_(inputs) {}

  void reject(const Block& block, const char* where, const BadRecord& error);
  // For what --skip-bad cannot skip. `message` follows "FILE:LINE: ".
  [[noreturn]] void fail(const Block& block, const char* where, std::string_view message) const;

  // Collective. Lines that say how many records were skipped, and which came first.
  std::vector<std::string> summary(World& world) const;

 private:
  struct Place {
    Segment segment;
    std::uint64_t offset;
    std::uint64_t line;  // 0 until it is known.
    std::size_t file;
    std::string cause;
  };

  static Place place_of(const Block& block, const char* where, std::string_view cause);
  static void keep_first(std::vector<Place>& places);
  void count_lines(World& world, std::vector<Place>& places) const;
  std::string describe(const Place& place) const;

  const Inputs& inputs_;
  std::uint64_t skipped_ = 0;
  std::vector<Place> first_;
};

}  // namespace rankfold

// Rows wait for their types as strips, which take a third of the memory and spare reading their numbers
// again.
//
// A *strip* is one column of some rows. If its cells are all short numbers, dates, times or missing, it holds
// each as an integer and a code that says how that is spelled. Any other holds the cells' bytes. Either way,
// the cells can be had back as they were.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/parquet/writing/leaf_type.h"

namespace rankfold::parquet::writing {

// Below kDays, a code is the scale of a number that was text.
enum class Code : std::uint8_t { kDays = 19, kSeconds, kInteger, kEmpty, kMissing, kNone };

// The result lasts until `room` changes.
TaggedCell spelled_cell(Code code, std::int64_t value, std::string& room);

class StripMaker {
 public:
  // The most that a strip takes beyond twice its tagged cells.
  static constexpr std::size_t kOverhead = 16;

  // Each of `cells`, `stride` apart, is where a tagged cell starts. Adds them to `survey`, and returns the
  // strip's end.
  char* make(const char* const* cells, std::size_t stride, std::size_t rows, LeafSurvey& survey, char* out);

 private:
  bool read_values(const char* const* cells, std::size_t stride, std::size_t rows, const LeafSurvey& survey);
  char* put_values(LeafSurvey& survey, char* out);

  std::vector<std::int64_t> values_;
  std::vector<Code> codes_;
  std::string text_;
};

// Reads one strip, which is followed by kPadding bytes. One of the two functions is called once, and returns
// the strip's end.
class Strip {
 public:
  // Its first byte is this, or else the bytes of each value.
  static constexpr char kCells = 127;
  // Among cells, a lower byte is the size of a text, and this one comes before a tagged cell.
  static constexpr std::uint8_t kTagged = 255;

  Strip(const char* start, std::size_t rows) : start_(start), rows_(rows) {}

  std::size_t rows() const { return rows_; }
  bool has_values() const { return *start_ != kCells; }

  // If it has values: calls f(code, value).
  template <class F>
  const char* for_each_value(F f) const {
    const auto width = load<std::uint8_t>(start_);
    const auto common = load<Code>(start_ + 1);
    const auto least = load<std::uint64_t>(start_ + 2);
    const std::uint64_t mask =
        width == sizeof least ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * width)) - 1;
    const char* at = start_ + 2 + sizeof least;
    for (std::size_t left = rows_; left > 0; --left, at += width) {
      const Code code = common == Code::kNone ? load<Code>(at++) : common;
      f(code, static_cast<std::int64_t>(least + (load<std::uint64_t>(at) & mask)));
    }
    return at;
  }

  // Calls f(cell).
  template <class F>
  const char* for_each_cell(F f) const {
    if (has_values()) {
      std::string room;
      return for_each_value([&](Code code, std::int64_t value) { f(spelled_cell(code, value, room)); });
    }
    const char* at = start_ + 1;
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto size = load<std::uint8_t>(at++);
      if (size == kTagged) {
        f(take_tagged(at));
      } else {
        f(TaggedCell{CellType::kText, {at, size}});
        at += size;
      }
    }
    return at;
  }

 private:
  const char* start_;
  std::size_t rows_;
};

}  // namespace rankfold::parquet::writing

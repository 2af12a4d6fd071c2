// The first rows of separated text, as one dialect splits them: what all guesses are made from.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/layout.h"

namespace rankfold {

inline constexpr std::size_t kMostColumns = 100'000;
inline constexpr std::size_t kLongestName = 65'536;

struct SampleRow {
  std::string_view text;
  std::vector<std::string> cells{};  // Trimmed, and cut one byte after kLongestName.
  std::size_t end = 0;               // After its line end.
  std::size_t filled = 0;
  std::size_t reach = 0;  // The number of cells up to the last filled one.
  bool after_blank = false;
  bool spaced = false;  // A space follows each separator.
  bool broken = false;

  bool fits(const SampleRow& header) const {
    return !broken && cells.size() >= header.reach && reach <= header.cells.size();
  }
};

// From head.text[start] on, without blank rows and the lines that start with `comment`.
std::vector<SampleRow> sample_rows(const TableHead& head, std::size_t start, const Dialect& dialect,
                                   std::string_view comment);

// A column's decimal mark is the one that its cells show, and otherwise the usual one for the separator.
std::vector<NumberStyle> number_styles(std::span<const SampleRow> rows, std::size_t columns, char separator);

}  // namespace rankfold

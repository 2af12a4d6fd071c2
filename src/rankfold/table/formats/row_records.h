// The records of some rows of a file that is not text, and so has none of its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/parser.h"

namespace rankfold {

class RowRecords {
 public:
  // Makes empty records that only tell the rows apart. They lie at consecutive bytes, from the result on.
  const char* mark(std::size_t rows) {
    starts_.clear();
    text_.resize(std::max(text_.size(), rows + kParserPadding));
    return text_.data();
  }

  // Makes whole records: text_at(row, column) of each cell, with zero bytes between them.
  template <class TextAt>
  void spell(std::size_t rows, std::size_t columns, TextAt text_at) {
    text_.clear();
    starts_.assign(1, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column)
        text_.append(text_at(row, column)).push_back('\0');
      starts_.push_back(text_.size());
    }
    text_.append(kParserPadding, '\0');
  }

  std::string_view operator[](std::size_t row) const {
    if (starts_.empty()) return {text_.data() + row, text_.data() + row};
    return {text_.data() + starts_[row], starts_[row + 1] - starts_[row] - 1};
  }

  std::size_t row_of(const char* record) const {
    const auto offset = static_cast<std::size_t>(record - text_.data());
    if (starts_.empty()) return offset;
    return static_cast<std::size_t>(std::ranges::lower_bound(starts_, offset) - starts_.begin());
  }

 private:
  std::string text_;
  std::vector<std::size_t> starts_;  // Of whole records, and then their end.
};

}  // namespace rankfold

// Reads the text cells of one column of one file as numbers and times.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rankfold/table/cell.h"
#include "rankfold/text/numbers.h"
#include "rankfold/text/times/times.h"

namespace rankfold {

// It has no format, and so reads times as rankfold writes them.
const TimeReader& plain_times();

struct ValueReader {
  std::string column{};
  NumberStyle numbers{};
  const TimeReader* times = &plain_times();
  // Whether NA, NULL and the like are missing. The marks of --na replace them, and never get this far.
  bool has_usual_marks = true;

  // Where a value is needed. As a key, a usual mark is text.
  bool is_missing(std::string_view text) const;

  // A missing cell is kEmpty.
  NumberStatus read_number(std::string_view text, Decimal& number) const {
    const NumberStatus status = rankfold::read_number(text, numbers, number);
    if (status != NumberStatus::kNotANumber) [[likely]]
      return status;
    return is_missing(text) ? NumberStatus::kEmpty : status;
  }
  // Nothing for a missing cell. Throws BadRecord for any other that is not a time.
  std::optional<Instant> read_time(std::string_view text) const;
  // As read_cell(), but a mark for a missing value gives a missing cell, unless the type holds any text.
  std::string_view read_cell(CellType type, std::string_view text, RowBatch& batch) const;
};

}  // namespace rankfold

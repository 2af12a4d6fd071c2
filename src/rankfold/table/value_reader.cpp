#include "rankfold/table/value_reader.h"

#include <algorithm>
#include <array>

#include "rankfold/text/ascii.h"

namespace rankfold {

const TimeReader& plain_times() {
  static const TimeReader reader;
  return reader;
}

bool ValueReader::is_missing(std::string_view text) const {
  constexpr std::array<std::string_view, 7> kUsual = {"NA", "N/A", "NaN", "NULL", "null", "None", "\\N"};
  text = trim(text);
  return text.empty() || (has_usual_marks && std::ranges::find(kUsual, text) != kUsual.end());
}

std::optional<Instant> ValueReader::read_time(std::string_view text) const {
  const std::optional<Instant> time = times->read(text);
  if (!time && !is_missing(text)) times->throw_bad_time(text, column);
  return time;
}

std::string_view ValueReader::read_cell(CellType type, std::string_view text, RowBatch& batch) const {
  if (type != CellType::kText && type != CellType::kNested && is_missing(text)) return missing_cell(type);
  return rankfold::read_cell(type, text, {column, numbers, *times}, batch);
}

}  // namespace rankfold

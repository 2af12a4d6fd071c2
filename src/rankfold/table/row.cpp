#include "rankfold/table/row.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "rankfold/table/batch.h"
#include "rankfold/table/columns.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

std::size_t Row::position(std::string_view name) const {
  const std::vector<std::string>& names = shape_->names;
  const auto exact = std::ranges::find(names, name);
  if (exact != names.end() && std::find(exact + 1, names.end(), name) == names.end())
    return static_cast<std::size_t>(exact - names.begin());
  const std::vector<std::size_t> found = find_column(names, name);
  if (found.empty()) throw_no_column(fmt::format("the cells that are read from {}", file()), name, names);
  // A column that was asked for twice does no harm, unlike two columns of one name.
  for (const std::size_t other : found) {
    if (cells_[other] != cells_[found[0]]) {
      throw Error(fmt::format("{}: cells {} and {} of a row are both named {}. Ask for one by its position.",
                              file(), found[0], other, excerpt(name)));
    }
  }
  return found[0];
}

std::optional<std::int64_t> Row::integer(std::size_t column) const {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::optional<Decimal> value = number(column);
  if (!value) return std::nullopt;
  const std::optional<__int128_t> whole = value->to_integer();
  if (!whole || *whole < Limits::min() || *whole > Limits::max()) {
    throw BadRecord(fmt::format("{} in column {} is not an integer of 64 bits", excerpt(value->to_string()),
                                shape_->names[column]),
                    "Fix the cell, read it with number()");
  }
  return static_cast<std::int64_t>(*whole);
}

std::optional<Row::Time> Row::time(std::size_t column) const {
  const CellType type = shape_->types[column];
  std::optional<RowBatch> texts;
  const std::optional<Instant> instant = shape_->values[column].read_time(
      type == CellType::kText ? cells_[column] : text_of(type, cells_[column], texts.emplace()));
  if (!instant) return std::nullopt;
  return Time(std::chrono::seconds(instant->seconds) +
              std::chrono::microseconds(instant->nanoseconds / 1000));
}

void Row::throw_bad_number(NumberStatus status, std::size_t column) const {
  RowBatch texts;
  rankfold::throw_bad_number(status, text_of(shape_->types[column], cells_[column], texts),
                             shape_->names[column]);
}

void Rows::reject(std::size_t index, const BadRecord& cause) const {
  batch->faults.push_back({batch->record(index).data(), cause});
}

}  // namespace rankfold

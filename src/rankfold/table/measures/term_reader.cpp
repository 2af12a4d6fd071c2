#include "rankfold/table/measures/term_reader.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// A column keeps a scale up to this for later batches. A larger one may be a freak, and would crowd the
// terms.
constexpr unsigned kMostKeptScale = 9;

// Nothing if the cell is no time.
std::optional<WideTerm> time_term(std::string_view cell, const TimeReader& times) {
  UtcText scratch{};
  const std::string_view utc = times.to_utc(cell, scratch);
  if (utc.empty()) return std::nullopt;
  Decimal digits;
  for (const char c : utc)
    digits.coefficient = is_digit(c) ? (digits.coefficient * 10) + (c - '0') : digits.coefficient;
  // What is written as 2004-05 or as a date stays so.
  if (trim(cell) == utc.substr(0, 7)) return WideTerm{digits, Term::kMonth};
  if (utc.ends_with("T00:00:00Z") && cell.find(':') == std::string_view::npos)
    return WideTerm{digits, Term::kDate};
  // A column of the type time keeps its fractions of a second.
  if (&times == &plain_times() && cell.size() > utc.size())
    digits = {(digits.coefficient * kPowersOfTen[9]) + times.read(cell).value_or(Instant()).nanoseconds, -9};
  return WideTerm{digits, Term::kSecond};
}

}  // namespace

RowInputs TermReader::read(const Rows& rows, Client client) {
  if (rows.batch != batch_ || (served_ & client) != 0) {
    batch_ = rows.batch;
    served_ = 0;
    while (all_rows_.size() < rows.size) all_rows_.push_back(static_cast<std::uint32_t>(all_rows_.size()));
    terms_.resize(std::max(terms_.size(), rows.size * habits_.size()));
    wide_terms_.clear();
    wide_terms_.reserve(terms_.size());  // Terms point at them.
    bad_rows_.clear();
    for (std::size_t column = 0; column < habits_.size(); ++column) {
      for (std::size_t row = 0; row < rows.size; row += CellColumn::kMostCells)
        read_column(rows, column, row);
    }
    if (!bad_rows_.empty()) {
      std::ranges::sort(bad_rows_);
      good_rows_.clear();
      std::ranges::set_difference(std::span(all_rows_).first(rows.size), bad_rows_,
                                  std::back_inserter(good_rows_));
    }
  }
  served_ |= client;
  return {&rows, bad_rows_.empty() ? std::span(all_rows_).first(rows.size) : good_rows_,
          reinterpret_cast<const char*>(terms_.data()), habits_.size() * sizeof(Term)};
}

[[gnu::noinline]] Term TermReader::read_any_cell(const Rows& rows, std::size_t row, std::size_t column) {
  const Row cells = rows[row];
  const std::size_t cell = cell_of(rows, column);
  WideTerm term{.form = Term::kWhole};
  const NumberStatus status = cells.read_number(cell, term.number);
  if (status == NumberStatus::kEmpty) return {};
  if (status != NumberStatus::kNumber) {
    const bool may_be_time = layout_->number_columns[column].takes_times &&
                             status == NumberStatus::kNotANumber &&
                             rows.shape->types[cell] == CellType::kText;
    const std::optional<WideTerm> time =
        may_be_time ? time_term(cells[cell], *rows.shape->values[cell].times) : std::nullopt;
    try {
      if (!time) cells.throw_bad_number(status, cell);
    } catch (const BadRecord& cause) {
      rows.reject(row, cause);
      bad_rows_.push_back(static_cast<std::uint32_t>(row));
      return {};
    }
    term = *time;
  }
  if (const std::optional<Term> narrow = term.narrow()) return *narrow;
  return Term::pointing_at(&wide_terms_.emplace_back(term), Term::kOfCell);
}

TagSet TermReader::read_usual_cells(const Rows& rows, std::size_t column, CellColumn cells) {
  const std::size_t cell = cell_of(rows, column);
  const CellType type = rows.shape->types[cell];
  const Habit& habit = habits_[column];
  if (type == CellType::kInteger) return terms_of_integers(cells, column_.data());
  if (type == CellType::kDouble) return terms_of_floats(cells, habit.float_scale, column_.data());
  if (type == CellType::kDecimal) {
    std::size_t row = 0;
    while (row + 1 < cells.size && cells[row].empty()) ++row;
    if (is_packed_decimal(cells[row])) return terms_of_packed_decimals(cells, column_.data());
  }
  const NumberStyle style = type == CellType::kText ? rows.shape->values[cell].numbers : NumberStyle();
  const TagSet tags = terms_of_texts(cells, style.mark, habit.has_long_texts, column_.data());
  if (!style.doubted) return tags;
  // Three decimals may be thousands.
  for (Term& term : std::span(column_).first(cells.size)) term = term.scale() == 3 ? Term() : term;
  return tags | TagSet{1} << Term::kEmpty;
}

void TermReader::read_column(const Rows& rows, std::size_t column, std::size_t first_row) {
  const std::size_t cell = cell_of(rows, column);
  const CellColumn cells{rows.cells + (first_row * rows.stride) + cell, rows.stride,
                         std::min(rows.size - first_row, CellColumn::kMostCells)};
  Habit& habit = habits_[column];
  TagSet tags = read_usual_cells(rows, column, cells);
  if ((tags & TagSet{1} << Term::kEmpty) != 0) {
    bool has_others = false;
    for (std::size_t row = 0; row < cells.size; ++row) {
      if (!column_[row].is_empty() || cells[row].empty()) continue;
      column_[row] = read_any_cell(rows, first_row + row, column);
      if (!column_[row].is_short()) continue;
      tags |= TagSet{1} << column_[row].tag();
      has_others = true;
      habit.has_long_texts = habit.has_long_texts || cells[row].size() > 8;
    }
    if (has_others && rows.shape->types[cell] == CellType::kDouble) choose_float_scale(cells, habit);
  }

  // All get one scale where they can, since a sum is quick only while its terms have its own.
  const TagSet scales = (tags >> Term::kWhole) | TagSet{1} << habit.scale;
  const unsigned scale = 63 - static_cast<unsigned>(std::countl_zero(scales));
  if (scale <= kMostKeptScale) habit.scale = scale;
  const std::size_t width = habits_.size();
  Term* const terms = &terms_[(first_row * width) + column];
  if (std::has_single_bit(scales)) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < cells.size; ++row) terms[row * width] = column_[row];
  } else {
    for (std::size_t row = 0; row < cells.size; ++row) terms[row * width] = column_[row].at_scale(scale);
  }
}

// A double counts as its shortest digits, which terms_of_floats() finds if it is given a scale that they fit.
// The next batch gets the scale that most of this one's fit.
void TermReader::choose_float_scale(CellColumn cells, Habit& habit) const {
  const bool is_float = cells[0].size() == sizeof(float);
  const unsigned most_scale = is_float ? kMostExactScale<float> : kMostExactScale<double>;
  const std::int64_t limit =
      kPowersOfTen[is_float ? std::numeric_limits<float>::digits10 : std::numeric_limits<double>::digits10];
  std::array<int, kMostExactScale<double> + 1> fitting{};
  for (const Term term : std::span(column_).first(cells.size)) {
    if (!term.is_short()) continue;
    std::int64_t digits = std::abs(term.payload());
    unsigned scale = term.scale();
    for (; scale > 0 && digits % 10 == 0; --scale) digits /= 10;
    for (; scale <= most_scale && digits < limit; ++scale, digits *= 10) ++fitting[scale];
  }
  const auto best = static_cast<unsigned>(std::ranges::max_element(fitting) - fitting.begin());
  if (fitting[best] > fitting[habit.float_scale]) habit.float_scale = best;
}

}  // namespace rankfold

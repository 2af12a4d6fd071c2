#include "rankfold/table/measures/term_reader.h"

#include <algorithm>
#include <iterator>
#include <numeric>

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
    for (std::size_t column = 0; column < habits_.size(); ++column) read_column(rows, column);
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

// quick(cell, ShortNumber&) reads the usual cells, as numbers that fit a term. Returns how many other numbers
// there were. All get one scale where they can, since a sum is quick only while its terms have its own.
template <class Quick>
std::size_t TermReader::read_cells(const Rows& rows, std::size_t column, Quick quick) {
  const std::string_view* const cells = rows.cells + cell_of(rows, column);
  const std::size_t count = rows.size;
  const std::size_t stride = rows.stride;
  const std::size_t width = habits_.size();
  Term* const terms = &terms_[column];
  std::uint64_t scales = 0;  // A bit for each.
  std::size_t others = 0;
  for (std::size_t row = 0; row < count; ++row) {
    Term& term = terms[row * width];
    if (ShortNumber number; quick(cells[row * stride], number)) [[likely]] {
      term = Term::of(number);
      scales |= std::uint64_t{1} << number.scale;
    } else {
      term = cells[row * stride].empty() ? Term() : read_any_cell(rows, row, column);
      if (!term.is_short()) continue;
      scales |= std::uint64_t{1} << term.scale();
      ++others;
    }
  }
  unsigned& kept = habits_[column].scale;
  scales |= std::uint64_t{1} << kept;
  const unsigned scale = 63 - static_cast<unsigned>(std::countl_zero(scales));
  if (scale <= kMostKeptScale) kept = scale;
  if (!std::has_single_bit(scales)) {
    for (std::size_t row = 0; row < count; ++row) terms[row * width] = terms[row * width].at_scale(scale);
  }
  return others;
}

void TermReader::read_texts(const Rows& rows, std::size_t column) {
  using enum Habit::Text;
  const std::size_t cell = cell_of(rows, column);
  const NumberStyle style = rows.shape->types[cell] == CellType::kText ? rows.shape->values[cell].numbers
                                                                       : NumberStyle{.stated = true};
  // Three decimals may be thousands.
  const unsigned doubtful_scale = style.doubted ? 3 : ~0U;
  const char mark = style.mark;
  Habit::Text& habit = habits_[column].text;
  std::size_t others = 0;
  if (habit == kDigits) {
    others = read_cells(rows, column, [](std::string_view text, ShortNumber& number) {
      if (text.size() - 1 >= 8 || !may_read_past(text.data(), 8)) return false;
      number.coefficient = static_cast<std::int64_t>(read_eight_digits(opaque(text.data()), text.size()));
      return number.coefficient >= 0;
    });
  } else if (habit == kShort) {
    others = read_cells(rows, column, [=](std::string_view text, ShortNumber& number) {
      return read_short_number<8>(text, mark, number) && number.scale != doubtful_scale;
    });
  } else {
    read_cells(rows, column, [=](std::string_view text, ShortNumber& number) {
      return read_short_number<16>(text, mark, number) && number.scale != doubtful_scale;
    });
  }
  // A few cells lie at the end of a page of memory, where nothing is quick.
  if (others > 2 + (rows.size / 16)) habit = habit == kDigits ? kShort : kLong;
}

// A double counts as its shortest digits. The column's usual scale finds those without printing them.
void TermReader::read_floats(const Rows& rows, std::size_t column) {
  Habit& habit = habits_[column];
  const unsigned scale = habit.float_scale;
  const auto power = static_cast<double>(kPowersOfTen[scale]);
  const std::size_t others = read_cells(rows, column, [=](std::string_view cell, ShortNumber& number) {
    number.scale = scale;
    if (cell.size() == sizeof(double)) [[likely]]
      return is_short_number(load<double>(cell.data()), power, number.coefficient);
    return cell.size() == sizeof(float) && scale <= kMostExactScale<float> &&
           is_short_number(load<float>(cell.data()), power, number.coefficient);
  });
  if (others == 0) return;
  // The next batch takes the scale that most of this one's digits fit.
  std::array<int, kMostExactScale<double> + 2> changes{};
  const int most_digits = rows[0][cell_of(rows, column)].size() == sizeof(float)
                              ? std::numeric_limits<float>::digits10
                              : std::numeric_limits<double>::digits10;
  for (std::size_t row = 0; row < std::min<std::size_t>(rows.size, 32); ++row) {
    const Term term = terms_[(row * habits_.size()) + column];
    if (!term.is_short()) continue;
    std::int64_t rest = std::abs(term.payload());
    unsigned least = term.scale();
    for (; least > 0 && rest % 10 == 0; --least) rest /= 10;
    unsigned end = least;
    for (; end <= kMostExactScale<double> && rest < kPowersOfTen[static_cast<std::size_t>(most_digits)];
         ++end)
      rest *= 10;
    if (end == least) continue;
    ++changes[least];
    --changes[end];
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  const auto best = static_cast<unsigned>(std::ranges::max_element(changes) - changes.begin());
  if (changes[best] > changes[scale]) habit.float_scale = best;
}

void TermReader::read_column(const Rows& rows, std::size_t column) {
  const std::size_t cell = cell_of(rows, column);
  const CellType type = rows.shape->types[cell];
  const auto is_packed = [&] {
    std::size_t row = 0;
    while (row + 1 < rows.size && rows[row][cell].empty()) ++row;
    return is_packed_decimal(rows[row][cell]);
  };
  if (type == CellType::kInteger) {
    read_cells(rows, column, [](std::string_view bytes, ShortNumber& number) {
      if (bytes.size() != sizeof(std::int64_t)) return false;
      number.coefficient = load<std::int64_t>(bytes.data());
      return Term::fits(number.coefficient);
    });
  } else if (type == CellType::kDouble) {
    read_floats(rows, column);
  } else if (type == CellType::kDecimal && is_packed()) {
    read_cells(rows, column, [](std::string_view bytes, ShortNumber& number) {
      if (!is_packed_decimal(bytes)) return false;
      number = {load<std::int64_t>(bytes.data()), load<std::uint8_t>(bytes.data() + sizeof(std::int64_t))};
      return Term::fits(number.coefficient) && number.scale <= Term::kMostScale;
    });
  } else {
    read_texts(rows, column);
  }
}

}  // namespace rankfold

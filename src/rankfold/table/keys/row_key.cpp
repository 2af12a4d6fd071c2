#include "rankfold/table/keys/row_key.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "rankfold/table/columns.h"
#include "rankfold/table/keys/key_text.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

constexpr char kMissingLast = '\xFF';
// A typed cell starts with one of these, since a column of JSON may hold both numbers and text.
enum TypedStart : char { kMinusInfinity = 1, kFinite, kInfinity, kAnyText };

// These two return null for a missing cell.
char* put_number(char* out, const Row& row, std::size_t column) {
  const std::optional<Decimal> number = row.number(column);
  return number ? number->put_key(out) : nullptr;
}

char* put_time(char* out, const Row& row, std::size_t column) {
  const std::optional<Instant> time = row.shape().values[column].read_time(row[column]);
  if (!time) return nullptr;
  return Decimal{(__int128_t{time->seconds} * 1'000'000'000) + time->nanoseconds, -9}.put_key(out);
}

// The bytes of the number with which `key` begins.
std::size_t size_of_number(std::string_view key, char flip) {
  std::array<char, Decimal::kKeyBound> bytes{};
  std::ranges::transform(key.substr(0, bytes.size()), bytes.begin(),
                         [flip](char byte) { return static_cast<char>(byte ^ flip); });
  const char* end = bytes.data();
  Decimal::take_key(end);
  return static_cast<std::size_t>(end - bytes.data());
}

std::size_t size_of_typed(std::string_view key, char flip) {
  const auto start = static_cast<char>(key.front() ^ flip);
  if (start == kFinite) return 1 + size_of_number(key.substr(1), flip);
  return start == kAnyText ? key.find(static_cast<char>(kKeyTextEnd ^ flip)) + 1 : 1;
}

}  // namespace

RowKey::RowKey(const std::vector<std::string>& columns)
    : columns_(columns), orders_(columns.size()), is_cell_(columns.size() == 1) {}

RowKey RowKey::for_sorting(const std::vector<std::string>& specifications) {
  RowKey key(specifications);
  for (std::size_t i = 0; i < specifications.size(); ++i) {
    std::string_view name = specifications[i];
    Order& order = key.orders_[i];
    for (std::size_t colon = 0; (colon = name.rfind(':')) != std::string_view::npos;
         name = name.substr(0, colon)) {
      const auto is = [&](std::string_view word) {
        return equal_ignoring_case(trim(name.substr(colon + 1)), word);
      };
      if (!is("n") && !is("t") && !is("desc") && !is("asc")) break;
      if (is("n") || is("t")) order.by = is("n") ? By::kNumber : By::kTime;
      order.descending = order.descending || is("desc");
    }
    key.columns_[i] = column_name(name);
    key.is_cell_ = key.is_cell_ && order.by == By::kText && !order.descending;
  }
  return key;
}

std::vector<CellForm> RowKey::order_by_types(const Schema& schema) {
  std::vector<CellForm> forms(orders_.size());
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const Column& column = schema[i];
    if (orders_[i].by == By::kNumber && (column.type == CellType::kText || column.type == CellType::kNested))
      forms[i].kind = CellForm::Kind::kNumber;
    if (orders_[i].by != By::kText) continue;
    // The keys of a result are text, whatever type they had.
    const CellType origin = column.origin.type.value_or(CellType::kText);
    if (column.spells_times || (column.type == CellType::kText && origin == CellType::kTime)) {
      orders_[i].by = By::kTime;
    } else if (column.type != CellType::kText) {
      orders_[i].by = By::kType;
      forms[i] = {CellForm::Kind::kTyped, column.type};
    } else if (holds_numbers(origin)) {
      orders_[i].by = By::kNumber;
    }
    is_cell_ = is_cell_ && orders_[i].by == By::kText;
  }
  return forms;
}

bool RowKey::is_plain() const {
  return std::ranges::all_of(orders_, [](Order order) { return order.by == By::kText && !order.descending; });
}

std::string_view RowKey::join(const Row& row) {
  std::size_t bound = (orders_.size() * (Decimal::kKeyBound + 1)) + kKeyTextSlack;
  for (const std::string_view cell : row.cells().first(orders_.size())) bound += cell.size();
  if (bytes_.size() < bound) bytes_.resize(bound);
  char* out = bytes_.data();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const auto [by, descending] = orders_[i];
    char* const start = out;
    if (by == By::kText) {
      out = put_key_text(out, row[i]);
    } else if (by == By::kNumber) {
      out = put_number(out, row, i);
    } else {
      out = by == By::kTime ? put_time(out, row, i) : put_typed(out, row, i);
    }
    if (out == nullptr) {
      out = store(start, kMissingLast);
    } else if (descending) {
      for (char* at = start; at < out;) at = store(at, ~load<std::uint64_t>(at));
    }
  }
  return {bytes_.data(), out};
}

// Returns null for a missing cell.
char* RowKey::put_typed(char* out, const Row& row, std::size_t column) {
  using enum CellType;
  const CellType type = row.shape().types[column];
  std::string_view cell = row[column];
  if (cell.empty() || (type == kNested && cell == "null")) return nullptr;
  if (type == kNested && cell.starts_with('"')) {
    unescaped_.resize(std::max(unescaped_.size(), cell.size()));
    return put_key_text(store(out, kAnyText), json_string_value(cell, unescaped_.data()));
  }
  if (holds_numbers(type) || type == kNested) {
    Decimal number;
    const NumberStatus status = row.read_number(column, number);
    if (status == NumberStatus::kNumber) return number.put_key(store(out, kFinite));
    if (status == NumberStatus::kTooLong) row.throw_bad_number(status, column);
  }
  if (type == kDouble) {
    const double value = unpack_double(cell);
    return std::isnan(value) ? nullptr : store(out, value < 0 ? kMinusInfinity : kInfinity);
  }
  // Without its Z, a whole second comes before its fractions.
  if (type == kTime) cell.remove_suffix(1);
  return put_key_text(store(out, kAnyText), cell);
}

std::span<const std::string_view> RowKey::texts_of(std::string_view key) {
  cells_.resize(orders_.size());
  if (is_cell_) {
    cells_[0] = key;
    return cells_;
  }
  if (bytes_.size() < key.size() + kKeyTextSlack) bytes_.resize(key.size() + kKeyTextSlack);
  if (is_plain()) {
    take_key_texts(key, bytes_.data(), cells_);
    return cells_;
  }
  char* out = bytes_.data();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const char flip = orders_[i].descending ? '\xFF' : '\0';
    if (!is_text(i)) {
      cells_[i] = {};
      if (i + 1 == orders_.size()) break;
      const auto size_of = orders_[i].by == By::kType ? size_of_typed : size_of_number;
      key.remove_prefix(key.front() == kMissingLast ? 1 : size_of(key, flip));
      continue;
    }
    const std::size_t size = take_key_text(key, flip, out);
    cells_[i] = {out, size};
    out += size;
    key.remove_prefix(size + 1);
  }
  return cells_;
}

}  // namespace rankfold

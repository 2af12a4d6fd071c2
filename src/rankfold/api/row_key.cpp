#include "rankfold/api/row_key.h"

#include <array>
#include <optional>

#include "rankfold/io/table/columns.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// UTF-8 has no byte above 0xF4, so adding to each byte frees a low one to end the cell, without escapes.
constexpr char kEnd = 1;
constexpr char kShift = 2;
constexpr char kAfterEveryNumber = '\xFF';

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
      if (!is("n") && !is("desc") && !is("asc")) break;
      order = {.numeric = order.numeric || is("n"), .descending = order.descending || is("desc")};
    }
    key.columns_[i] = column_name(name);
    key.is_cell_ = key.is_cell_ && !order.numeric && !order.descending;
  }
  return key;
}

std::string_view RowKey::join(const Row& row) {
  std::size_t bound = orders_.size() * Decimal::kKeyBound;
  for (const std::string_view cell : row.cells().first(orders_.size())) bound += cell.size();
  if (bytes_.size() < bound) bytes_.resize(bound);
  char* out = bytes_.data();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const auto [numeric, descending] = orders_[i];
    char* const start = out;
    if (!numeric) {
      out =
          std::ranges::transform(row[i], out, [](char byte) { return static_cast<char>(byte + kShift); }).out;
      *out++ = kEnd;
    } else if (const std::optional<Decimal> number = row.number(i)) {
      out = number->put_key(out);
    } else {
      *out++ = kAfterEveryNumber;
      continue;
    }
    if (!descending) continue;
    for (char& byte : std::span(start, out)) byte = static_cast<char>(~byte);
  }
  return {bytes_.data(), out};
}

Cells RowKey::split(std::string_view key) {
  cells_.clear();
  if (is_cell_) {
    cells_.push_back(key);
    return Cells(cells_);
  }
  bytes_ = key;
  for (char& byte : bytes_) byte = static_cast<char>(byte - kShift);
  for (std::size_t start = 0; start < key.size(); start += cells_.back().size() + 1) {
    cells_.emplace_back(&bytes_[start], key.find(kEnd, start) - start);
  }
  return Cells(cells_);
}

}  // namespace rankfold

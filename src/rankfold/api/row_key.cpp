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
  bytes_.clear();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const auto [numeric, descending] = orders_[i];
    const std::size_t start = bytes_.size();
    if (!numeric) {
      bytes_.append(row[i]);
      for (char& byte : std::span(bytes_).subspan(start)) byte = static_cast<char>(byte + kShift);
      bytes_ += kEnd;
    } else if (const std::optional<Decimal> number = row.number(i)) {
      std::array<char, Decimal::kKeyBound> key{};
      bytes_.append(key.data(), static_cast<std::size_t>(number->put_key(key.data()) - key.data()));
    } else {
      bytes_ += kAfterEveryNumber;
      continue;
    }
    if (!descending) continue;
    for (char& byte : std::span(bytes_).subspan(start)) byte = static_cast<char>(~byte);
  }
  return bytes_;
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

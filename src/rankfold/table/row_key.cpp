#include "rankfold/table/row_key.h"

#include <array>
#include <optional>

#include "rankfold/table/columns.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// UTF-8 has no byte above 0xF4, so adding to each byte frees a low one to end the cell, without escapes.
constexpr char kEnd = 1;
constexpr char kShift = 2;
constexpr char kAfterEveryNumber = '\xFF';

constexpr std::size_t kAtOnce = 16;

// Writes change(byte) for each byte, and returns the end. It may write kAtOnce bytes more, since cells are
// too short for a loop that stops exactly to use vectors.
template <class Change>
char* recode(std::string_view text, char* out, Change change) {
  std::size_t at = 0;
  for (; at < text.size() && (at + kAtOnce <= text.size() || may_read_past(&text[at], kAtOnce));
       at += kAtOnce) {
    auto bytes = load<std::array<char, kAtOnce>>(opaque(&text[at]));
    for (char& byte : bytes) byte = change(byte);
    store(out + at, bytes);
  }
  for (; at < text.size(); ++at) out[at] = change(text[at]);
  return out + text.size();
}

// The bytes of the numeric cell with which `key` begins.
std::size_t size_of_number(std::string_view key, char flip) {
  if (key.front() == kAfterEveryNumber) return 1;
  std::array<char, Decimal::kKeyBound> bytes{};
  std::ranges::transform(key.substr(0, bytes.size()), bytes.begin(),
                         [flip](char byte) { return static_cast<char>(byte ^ flip); });
  const char* end = bytes.data();
  Decimal::take_key(end);
  return static_cast<std::size_t>(end - bytes.data());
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
      if (!is("n") && !is("desc") && !is("asc")) break;
      order = {.numeric = order.numeric || is("n"), .descending = order.descending || is("desc")};
    }
    key.columns_[i] = column_name(name);
    key.is_cell_ = key.is_cell_ && !order.numeric && !order.descending;
  }
  return key;
}

std::string_view RowKey::join(const Row& row) {
  std::size_t bound = (orders_.size() * Decimal::kKeyBound) + kAtOnce;
  for (const std::string_view cell : row.cells().first(orders_.size())) bound += cell.size();
  if (bytes_.size() < bound) bytes_.resize(bound);
  char* out = bytes_.data();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const auto [numeric, descending] = orders_[i];
    char* const start = out;
    if (!numeric) {
      out = recode(row[i], out, [](char byte) { return static_cast<char>(byte + kShift); });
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

std::span<const std::string_view> RowKey::texts_of(std::string_view key) {
  cells_.resize(orders_.size());
  if (is_cell_) {
    cells_[0] = key;
    return cells_;
  }
  if (bytes_.size() < key.size() + kAtOnce) bytes_.resize(key.size() + kAtOnce);
  char* out = bytes_.data();
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    const char flip = orders_[i].descending ? '\xFF' : '\0';
    if (orders_[i].numeric) {
      cells_[i] = {};
      if (i + 1 < orders_.size()) key.remove_prefix(size_of_number(key, flip));
      continue;
    }
    const std::string_view cell = key.substr(0, key.find(static_cast<char>(kEnd ^ flip)));
    cells_[i] = {out, cell.size()};
    out = recode(cell, out, [flip](char byte) { return static_cast<char>((byte ^ flip) - kShift); });
    key.remove_prefix(cell.size() + 1);
  }
  return cells_;
}

}  // namespace rankfold

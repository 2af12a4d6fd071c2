#include "rankfold/io/output/row_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "rankfold/base/error.h"
#include "rankfold/io/output/quoting.h"
#include "rankfold/io/output/tagged_cells.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

constexpr std::size_t kNumberBound = 32;
constexpr std::size_t kShortCell = 32;
// The page of a long row has room for the worst escaping. Later rows may not fill that, or all who copy the
// page would need as much.
constexpr std::size_t kLongPage = 256 * kKiB;
constexpr std::uint64_t kOnes = 0x0101010101010101;

constexpr std::uint64_t bytes_below(std::uint64_t word, std::uint8_t limit) {
  return (word - (kOnes * limit)) & ~word & (kOnes * 0x80);
}

// Whether a byte is a control character or one of `kBytes`, eight at a time.
template <char... kBytes>
bool holds_any(std::string_view text) {
  const auto test = [](std::uint64_t word) {
    return (bytes_below(word, ' ') | ... | bytes_below(word ^ (kOnes * kBytes), 1));
  };
  const char* const at = text.data();
  const std::size_t size = text.size();
  if (size < 4) {
    const auto byte = [&](std::size_t index) { return std::uint64_t{static_cast<std::uint8_t>(at[index])}; };
    return size > 0 && test((byte(0) * (kOnes << 16)) | (byte(size / 2) << 8) | byte(size - 1)) != 0;
  }
  if (size < 8)
    return test((std::uint64_t{load<std::uint32_t>(at)} << 32) | load<std::uint32_t>(at + size - 4)) != 0;
  std::uint64_t found = test(load<std::uint64_t>(at + size - 8));
  for (std::size_t index = 0; index + 8 < size; index += 8) found |= test(load<std::uint64_t>(at + index));
  return found != 0;
}

using Lanes [[gnu::vector_size(16)]] = std::uint8_t;

// All ones for each quote, control character and separator.
Lanes special_in(Lanes bytes, Lanes separators) {
  return (bytes < ' ') | (bytes == '"') | (bytes == separators);
}

bool is_zero(Lanes lanes) {
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  return (std::bit_cast<Words>(lanes)[0] | std::bit_cast<Words>(lanes)[1]) == 0;
}

// Copies kShortCell bytes, and says whether `cell` is free of special ones.
bool copy_short_if_plain(char* out, std::string_view cell, Lanes separators) {
  static constexpr std::array<std::int64_t, 8> kOnesThenZeros{-1, -1, -1, -1};
  const char* const inside = bytes_of(std::span(kOnesThenZeros)).data() + kShortCell - cell.size();
  // A load that follows a store may have to wait for it.
  const auto front = load<Lanes>(opaque(cell.data()));
  const auto back = load<Lanes>(opaque(cell.data()) + sizeof(Lanes));
  store(store(out, front), back);
  return is_zero((special_in(front, separators) & load<Lanes>(inside)) |
                 (special_in(back, separators) & load<Lanes>(inside + sizeof(Lanes))));
}

// Likewise for a longer cell, which is copied exactly.
bool copy_long_if_plain(char* out, std::string_view cell, Lanes separators) {
  Lanes found{};
  const auto copy = [&](std::size_t at) {
    const auto bytes = load<Lanes>(cell.data() + at);
    store(out + at, bytes);
    found |= special_in(bytes, separators);
  };
  for (std::size_t at = 0; at + sizeof(Lanes) < cell.size(); at += sizeof(Lanes)) copy(at);
  copy(cell.size() - sizeof(Lanes));
  return is_zero(found);
}

char* put_json(char* out, std::string_view cell) {
  return holds_any<'"', '\\'>(cell) ? put_json_string(out, cell)
                                    : store(copy_bytes(store(out, '"'), cell), '"');
}

}  // namespace

RowWriter::RowWriter(PagePool& pool, RowFormat format, const std::vector<std::string>& columns,
                     std::function<void(Page)> take_page)
    : pool_(pool),
      format_(format),
      is_delimited_(format == RowFormat::kLines || format == RowFormat::kTsv ||
                    format == RowFormat::kQuotedTsv || (format == RowFormat::kCsv && columns.size() > 1)),
      columns_(columns.size()),
      take_page_(std::move(take_page)) {
  separators_.fill(is_csv(format) || format == RowFormat::kJsonl ? ',' : '\t');
  if (is_csv(format) || format == RowFormat::kTsv || format == RowFormat::kQuotedTsv) {
    // In one column, a cell that equals the name is read as a value.
    if (columns.size() > 1)
      header_ = header_line(format == RowFormat::kSpreadsheetCsv ? RowFormat::kCsv : format, columns);
    if (!header_.empty()) header_.pop_back();
    const auto add = [&](std::uint8_t bit, std::string_view first, std::string_view second) {
      for (const char byte : first) odd_starts_[0][static_cast<std::uint8_t>(byte)] |= bit;
      for (const char byte : second) odd_starts_[1][static_cast<std::uint8_t>(byte)] |= bit;
    };
    add(1, " \t,", "");
    for (std::uint8_t& bits : odd_starts_[1]) bits |= 1U;
    add(2, "tT", "oO");
    add(4, "gG", "rR");
    if (header_.size() > 1) add(8, header_.substr(0, 1), header_.substr(1, 1));
  }
  if (format != RowFormat::kJsonl) return;
  for (const std::string& column : columns) {
    std::string name(json_string_bound(column) + 2, '{');
    char* const end = store(put_json(name.data() + (json_names_.empty() ? 1 : 0), column), ':');
    json_names_.emplace_back(name.data(), end);
  }
}

// Each cell is followed by a separator, and end_row() replaces the last.
inline char* RowWriter::begin_cell(std::size_t bound) {
  const std::string_view name = column_ < json_names_.size() ? std::string_view(json_names_[column_]) : "";
  bound += name.size() + 3;  // For what end_row() may add.
  if (page_.room() < bound) [[unlikely]]
    make_room(bound);
  return copy_bytes(page_.end(), name);
}

inline void RowWriter::end_cell(char* end) {
  page_.set_end(store(end, separators_[0]));
  ++column_;
}

void RowWriter::make_room(std::size_t bound) {
  const std::string_view row = page_.bytes().substr(row_start_);
  Page next = pool_.allocate((2 * row.size()) + bound);
  next.append(row);
  page_.set_end(page_.data() + row_start_);
  flush();
  page_ = std::move(next);
}

inline bool RowWriter::is_odd_start(const char* row) const {
  return (odd_starts_[0][load<std::uint8_t>(row)] & odd_starts_[1][load<std::uint8_t>(row + 1)]) != 0;
}

void RowWriter::text(std::string_view cell) {
  // Most cells are short and plain, and are copied with no branch on their size.
  char* const out = page_.end();
  const char separator = separators_[0];
  const std::size_t column = column_;
  if (is_delimited_ && cell.size() - 1 < kShortCell && may_read_past(cell.data(), kShortCell) &&
      page_.room() >= kShortCell + 3 && copy_short_if_plain(out, cell, load<Lanes>(separators_.data())))
      [[likely]] {
    page_.set_end(store(out + cell.size(), separator));
    column_ = column + 1;
    // Reading the row's start back from the page would stall.
    if (column == 0) starts_plainly_ = cell.size() > 1 && !is_odd_start(cell.data());
  } else if (format_ == RowFormat::kTagged) {
    put_tagged(static_cast<char>(CellType::kText), cell);
  } else {
    any_text(cell);
  }
}

[[gnu::noinline]] void RowWriter::any_text(std::string_view cell) {
  if (format_ == RowFormat::kJsonl) {
    end_cell(put_json(begin_cell(json_string_bound(cell)), cell));
  } else if (is_delimited_ && cell.size() > kShortCell && page_.room() >= cell.size() + 3 &&
             copy_long_if_plain(page_.end(), cell, load<Lanes>(separators_.data()))) {
    end_cell(page_.end() + cell.size());
  } else if (format_ == RowFormat::kLines || (format_ == RowFormat::kTsv && !holds_any<>(cell)) ||
             (format_ == RowFormat::kCsv && columns_ > 1 && !holds_any<'"', ','>(cell))) {
    end_cell(copy_bytes(begin_cell(cell.size()), cell));
  } else {
    awkward_text(cell);
  }
}

// The row so far moves to a new page.
void RowWriter::start_quoting() {
  make_room(0);
  page_ = requote(pool_, std::move(page_));
  format_ = RowFormat::kQuotedTsv;
}

// The row still ends with a separator, and has room for two more bytes.
[[gnu::noinline]] void RowWriter::guard_row() {
  const auto cell = [&] {
    const std::string_view row = page_.bytes().substr(row_start_);
    return cell_to_guard(row.substr(0, row.size() - 1), separators_[0], header_);
  };
  if (cell() == std::string_view::npos) return;
  if (format_ == RowFormat::kTsv) start_quoting();
  if (cell() == std::string_view::npos) return;
  char* const start = page_.data() + row_start_ + cell();
  char* const end = std::find(start, page_.end(), separators_[0]);
  std::shift_right(end, page_.end() + 2, 2);
  std::shift_right(start, end + 1, 1);
  *start = end[1] = '"';
  page_.set_end(page_.end() + 2);
}

void RowWriter::awkward_text(std::string_view cell) {
  if (format_ == RowFormat::kTsv) {
    if (!breaks_tsv(cell)) {
      end_cell(copy_bytes(begin_cell(cell.size()), cell));
      return;
    }
    start_quoting();
  }
  end_cell(put_delimited(begin_cell(quoted_bound(cell)), cell, format_, columns_));
}

[[gnu::noinline]] void RowWriter::put_tagged(char tag, std::string_view cell) {
  constexpr std::size_t kAround = 1 + sizeof(TaggedSize) + 3;
  if (cell.size() <= kShortCell && may_read_past(cell.data(), kShortCell) && !cell.empty() &&
      page_.room() >= kAround + kShortCell) [[likely]] {
    char* const out = store(store(page_.end(), tag), static_cast<TaggedSize>(cell.size()));
    std::memcpy(out, opaque(cell.data()), kShortCell);
    return end_cell(out + cell.size());
  }
  char* const out = begin_cell(1 + sizeof(TaggedSize) + cell.size());
  end_cell(copy_bytes(store(store(out, tag), static_cast<TaggedSize>(cell.size())), cell));
}

void RowWriter::put_bare(std::string_view cell) { end_cell(copy_bytes(begin_cell(cell.size()), cell)); }

void RowWriter::null() {
  if (format_ == RowFormat::kTagged) return put_tagged(kMissingTag, {});
  format_ == RowFormat::kJsonl ? put_bare("null") : text("");
}

void RowWriter::spelled(CellType type, std::string_view cell) {
  if (format_ == RowFormat::kTagged) return put_tagged(static_cast<char>(type), cell);
  const bool is_bare =
      type == CellType::kDecimal || type == CellType::kBoolean || (type == CellType::kNested && keeps_json());
  is_bare ? put_bare(cell) : text(cell);
}

void RowWriter::members(std::string_view object) {
  object = trim(object);
  const std::string_view inside = object.substr(1, object.size() - 2);
  if (page_.room() < object.size() + 3) make_room(object.size() + 3);
  char* const out = column_ == 0 ? store(page_.end(), '{') : page_.end();
  // An empty object leaves no comma, unless it is the last cell, whose comma end_row() replaces.
  if (!trim(inside).empty() || (column_ == 0 && columns_ == 1)) return end_cell(copy_bytes(out, inside));
  page_.set_end(out);
  ++column_;
}

void RowWriter::integer(std::int64_t cell) {
  if (format_ == RowFormat::kTagged) return spelled(CellType::kInteger, bytes_of_one(cell));
  end_cell(fmt::format_to(begin_cell(kNumberBound), FMT_COMPILE("{}"), cell));
}

void RowWriter::integer(std::uint64_t cell) {
  if (format_ == RowFormat::kTagged) {
    const std::array<std::uint64_t, 2> padded{cell, 0};
    return spelled(CellType::kInteger, bytes_of_one(padded).substr(0, sizeof cell + (cell >> 63)));
  }
  end_cell(fmt::format_to(begin_cell(kNumberBound), FMT_COMPILE("{}"), cell));
}

template <class Float>
void RowWriter::put_real(Float cell) {
  if (format_ == RowFormat::kTagged) {
    spelled(CellType::kDouble,
            bytes_of_one(std::isnan(cell) ? std::numeric_limits<Float>::quiet_NaN() : cell));
  } else if (!std::isfinite(cell) && format_ == RowFormat::kJsonl) {
    null();
  } else if (std::isnan(cell)) {
    put_bare("nan");  // Whatever its sign, which differs between processors.
  } else {
    // In a sorted column, a number is often the one before.
    const std::pair identity(std::bit_cast<std::uint64_t>(double{cell}), sizeof cell);
    char* const out = begin_cell(kNumberBound);
    if (std::exchange(last_real_.identity, identity) != identity) {
      char* const text = last_real_.text.data();
      last_real_.size = static_cast<std::size_t>(fmt::format_to(text, FMT_COMPILE("{}"), cell) - text);
    }
    store(out, last_real_.text);
    end_cell(out + last_real_.size);
  }
}

void RowWriter::real(double cell) { put_real(cell); }

void RowWriter::real(float cell) { put_real(cell); }

void RowWriter::end_row() {
  if (column_ != columns_ && (columns_ > 0 || column_ == 0)) [[unlikely]] {
    throw Error(fmt::format("a row has {} cells, but write() was given {} column names. Name each cell.",
                            column_, columns_));
  }
  if (!std::exchange(starts_plainly_, false) && is_odd_start(page_.data() + row_start_)) [[unlikely]]
    guard_row();
  page_.set_end(page_.end() - 1);
  if (format_ == RowFormat::kJsonl) page_.set_end(store(page_.end(), '}'));
  page_.set_end(store(page_.end(), '\n'));
  row_start_ = page_.size();
  column_ = 0;
  ++rows_;
  if (row_start_ > kLongPage) [[unlikely]]
    flush();
}

void RowWriter::append(RowFormat format, std::string_view rows, std::uint64_t count) {
  flush();
  if (format == RowFormat::kQuotedTsv) format_ = format;
  page_ = pool_.copy_of(rows);
  if (format != format_) page_ = requote(pool_, std::move(page_));
  rows_ += count;
  flush();
}

void RowWriter::flush() {
  row_start_ = 0;
  if (page_.empty()) return;
  if (format_ == RowFormat::kTsv) plain_bytes_ += page_.size();
  take_page_(std::exchange(page_, {}));
}

}  // namespace rankfold

// Any number of text cells as one field of a record, for rows whose width is known only at run time.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "rankfold/io/output/row_writer.h"
#include "rankfold/record/codec.h"
#include "rankfold/table/schema.h"

namespace rankfold {

// A view, like a string_view. It is written as its cells. As a key it groups, but its order is not the
// text's.
class Cells {
 public:
  Cells() = default;
  explicit Cells(std::span<const std::string_view> cells) : cells_(cells) {}

  template <class F>
  void for_each(F&& f) const {
    for (const std::string_view cell : cells_) f(cell);
    for (Decoder in(encoded_); in.at != in.end;) f(in.take(get_unsigned(in.at) - 1));
  }

  void write_cells(RowWriter& row) const {
    for_each([&](std::string_view cell) { row.text(cell); });
  }

 private:
  friend struct Codec<Cells>;

  // One of these is empty. Encoded, each cell follows its size plus one, and a zero ends them.
  std::span<const std::string_view> cells_;
  std::string_view encoded_;
};

// Writes each cell as the type of its column.
void write_typed_cells(RowWriter& row, const Cells& cells, const Schema& columns);

template <>
struct Codec<Cells> {
  // So many bytes are copied for any cell that is no longer, which spares a branch on its size.
  static constexpr std::size_t kShortCell = 32;

  static std::size_t bound(const Cells& cells) {
    std::size_t size = cells.encoded_.size() + kShortCell;
    for (const std::string_view cell : cells.cells_)
      size += cell.size() + (cell.size() < 200 ? 1 : kIntegerBound);
    return size;
  }
  template <Form kForm>
  static char* put(char* out, const Cells& cells) {
    for (const std::string_view cell : cells.cells_) {
      if (cell.size() - 1 < kShortCell && may_read_past(cell.data(), kShortCell)) [[likely]] {
        const auto bytes = load<std::array<char, kShortCell>>(opaque(cell.data()));
        out = put_unsigned(out, cell.size() + 1);
        store(out, bytes);
        out += cell.size();
      } else {
        out = copy_bytes(put_unsigned(out, cell.size() + 1), cell);
      }
    }
    out = copy_bytes(out, cells.encoded_);
    return kForm == Form::kKeyTail ? out : store(out, '\0');
  }
  template <Form kForm>
  static Cells get(Decoder& in) {
    Cells cells;
    if constexpr (kForm == Form::kKeyTail) {
      cells.encoded_ = in.take_rest();
    } else {
      const char* const start = in.at;
      while (const std::size_t size = get_unsigned(in.at)) in.at += size - 1;
      cells.encoded_ = {start, in.at - 1};
    }
    return cells;
  }
};

}  // namespace rankfold

// Rows in RowFormat::kTagged. A cell is its tag, its size, its bytes, and a line end if it is the row's last
// or else a tab.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/cell_type.h"

namespace rankfold {

// Any other tag is a CellType.
inline constexpr char kMissingTag = 127;
using TaggedSize = std::uint32_t;

struct TaggedCell {
  std::optional<CellType> type;  // Nothing if it is missing.
  std::string_view bytes;
};

// Moves `at` past the cell.
inline TaggedCell take_tagged(const char*& at) {
  const char tag = *at;
  const std::string_view bytes(at + 1 + sizeof(TaggedSize), load<TaggedSize>(at + 1));
  at = bytes.data() + bytes.size() + 1;
  return {tag == kMissingTag ? std::nullopt : std::optional(static_cast<CellType>(tag)), bytes};
}

// Calls f(column, cell).
template <class F>
void for_each_tagged(std::string_view rows, std::size_t columns, F f) {
  for (const char *at = rows.data(), *const end = at + rows.size(); at != end;) {
    for (std::size_t column = 0; column < columns; ++column) f(column, take_tagged(at));
  }
}

}  // namespace rankfold

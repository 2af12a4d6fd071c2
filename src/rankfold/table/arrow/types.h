// What an ArrowSchema says: how an array holds its values, and which cells they become.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/arrow/abi.h"
#include "rankfold/table/formats/parquet/reading/fields.h"

namespace rankfold::arrow {

struct Type {
  enum class Layout : std::uint8_t {
    kNull,
    kBits,
    kFixed,
    kBytes,
    kViews,
    kDictionary,
    kRunEnds,
    // The cells of these are nested.
    kList,
    kListView,
    kFixedList,
    kMap,
    kStruct,
  };
  // What a stored number needs before it is a value of the leaf.
  enum class Change : std::uint8_t { kNone, kWiden, kReverse, kToDays, kToMilliseconds };

  std::string name{};
  std::string format{};
  Layout layout = Layout::kNull;
  // The bytes of a value, an offset or an index; or the items of a list of fixed size.
  std::size_t width = 0;
  bool is_signed = true;
  Change change = Change::kNone;
  // Parquet's reader has the same kinds of value, and makes their cells.
  parquet::reading::Leaf leaf{};
  std::optional<CellType> spelled{};  // See kSpelledExtension.
  std::vector<Type> children{};       // For a dictionary, the type of its values.

  bool is_nested() const { return layout >= Layout::kList; }
  // Nothing for Arrow's type null, which suits any column.
  std::optional<CellType> cell_type() const;
};

// Throws Error, which begins with `subject`, if no cell holds the type.
Type type_of(const ArrowSchema& schema, const std::string& subject);

// Whether the array has the buffers and children that its type needs.
bool fits(const Type& type, const ArrowArray& array);

}  // namespace rankfold::arrow

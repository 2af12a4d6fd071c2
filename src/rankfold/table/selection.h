// What a job asks of a table.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/base/cell_type.h"

namespace rankfold {

// How a row gives one of its cells.
struct CellForm {
  enum class Kind : std::uint8_t {
    kText,
    kNumber,  // Typed if the source holds numbers, and else as text.
    kProse,   // As text, but an array or object is its values, without keys or escapes.
    kTyped,
  };

  Kind kind = Kind::kText;
  CellType type = CellType::kText;  // For kTyped.
};

// A computed column or a test, as the option of that name takes it.
struct RowStep {
  enum class Kind : std::uint8_t { kLet, kWhere, kFilter };

  Kind kind;
  std::string text;
};

// A row holds `columns`, then `all_columns`, then the record's own text.
struct Selection {
  std::vector<std::string> columns{};  // Names, or time functions such as "year(time)".
  // If not empty, the names of all the table's columns. Every file must have these, and no others.
  std::vector<std::string> all_columns{};
  bool with_record = false;
  std::vector<CellForm> forms{};  // Of the first cells. The rest are text.
  std::vector<RowStep> steps{};   // In order, after those of the reading options.

  CellForm form_of(std::size_t cell) const { return cell < forms.size() ? forms[cell] : CellForm(); }
};

}  // namespace rankfold

// The names and types of a table's columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/cell_type.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

// Where a column comes from. An output that finds the types of text columns goes by it.
struct ColumnOrigin {
  std::optional<CellType> type{};  // That which a typed file or --types gave it, even if it is now a key.
  NumberStyle numbers{};
  bool has_usual_marks = false;  // NA, NULL and the like are missing where a value is needed.
  bool has_empty_texts = false;  // An empty text is a value. In CSV it is a missing one.
  bool is_line = false;          // Each cell is a line of plain text.

  bool operator==(const ColumnOrigin&) const = default;
};

struct Column {
  std::string name;
  CellType type = CellType::kText;
  // Each cell is a whole JSON object, which stands for all the columns of its table.
  bool is_record = false;
  // It is text, but its format says that the cells are times, as in a log.
  bool spells_times = false;
  ColumnOrigin origin{};

  bool operator==(const Column&) const = default;
};

using Schema = std::vector<Column>;

inline std::vector<std::string> names_of(const Schema& schema) {
  std::vector<std::string> names;
  for (const Column& column : schema) names.push_back(column.name);
  return names;
}

inline Schema text_schema(const std::vector<std::string>& names) {
  Schema schema;
  for (const std::string& name : names) schema.push_back({name});
  return schema;
}

// How much of its types a table keeps when its rows are passed on. The format that they end in decides.
enum class Fidelity : std::uint8_t {
  kText,     // Every cell becomes its text, and a missing cell an empty one.
  kTypes,    // Every cell keeps its type.
  kRecords,  // Likewise, and a row of JSONL stays one object, as it was written.
};

}  // namespace rankfold

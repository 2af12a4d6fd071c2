// A file's schema as a table's columns. Parquet stores each *leaf* of the schema's tree by itself. A struct
// dissolves into its members, and a list or a map is one column, however many leaves it has.
//
// Each stored entry of a leaf has two levels. Its *definition* level counts the optional and repeated nodes
// on its path that are present. Its *repetition* level says which list on that path it continues, and is 0 at
// the start of a row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/cell_type.h"

namespace rankfold {
class Memory;
}

namespace rankfold::parquet {
class SchemaNode;
}

namespace rankfold::parquet::reading {

// What a leaf's values stand for.
enum class Sense : std::uint8_t {
  kBoolean,
  kSigned,
  kUnsigned,
  kFloat,
  kHalfFloat,
  kDecimal,
  kDate,
  kTimeOfDay,
  kTimestamp,
  kJulianTimestamp,  // INT96.
  kText,
  kJson,
  kBinary,
  kUuid,
  kInterval,
};

struct Leaf {
  std::int32_t physical = 0;
  std::size_t width = 0;  // Of a decoded value. It is 4 for a boolean, and 0 where lengths vary.
  Sense sense = Sense::kBinary;
  CellType type = CellType::kBinary;
  std::uint8_t scale = 0;             // Of a decimal.
  std::int64_t ticks_per_second = 1;  // Of a time.
  std::uint32_t definition = 0;       // The highest levels.
  std::uint32_t repetition = 0;

  // For a column that the user calls text. Its bytes are then UTF-8, and its times may be of any year.
  void read_as_text();
};

struct Shape {
  enum class Kind : std::uint8_t { kLeaf, kStruct, kList, kMap };

  Kind kind = Kind::kLeaf;
  std::string name{};
  std::uint32_t definition = 0;  // From this level on it is not null. One more, and a list or map has items.
  std::uint32_t repetition = 0;  // Of a list's or map's later items.
  std::size_t first_leaf = 0;
  std::size_t end_leaf = 0;
  std::vector<Shape> children{};  // The members; the item; or the key and the value.
};

struct Fields {
  std::vector<Leaf> leaves;
  std::vector<Shape> columns;  // None is a struct, and each is named by its dotted path.
};

// Throws Damage.
Fields fields_of(std::span<const SchemaNode> schema, const std::string& path, const Memory& memory);

}  // namespace rankfold::parquet::reading

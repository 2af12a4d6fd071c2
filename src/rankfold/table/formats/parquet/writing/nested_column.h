// A column of JSON arrays and objects, as Parquet's lists and structs.
//
// A *place* is a path of keys and list items. It becomes a list if all its values are arrays, a struct if all
// are objects, and otherwise a leaf. The result depends on the values and their order alone.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/table/formats/parquet/writing/leaf_writer.h"

namespace rankfold {
class World;
}  // namespace rankfold

namespace rankfold::parquet::writing {

// Its buffers take several times the longest cell, so the columns share one.
class JsonParser {
 public:
  explicit JsonParser(Memory& memory);
  ~JsonParser();

 private:
  friend class NestedColumn;
  struct State;
  std::unique_ptr<State> state_;
};

// The cells that it takes are followed by kPadding bytes.
class NestedColumn {
 public:
  // A column that has more places, or a cell that is not valid JSON, is one leaf of JSON text.
  NestedColumn(JsonParser& parser, std::size_t most_places);
  ~NestedColumn();

  // Each group's cells are on one rank, and come in order.
  void survey(std::string_view json, std::uint64_t group);
  // Collective, once all cells are surveyed. Adds the column to `layout`.
  void lay_out(World& world, const std::string& name, Layout& layout);
  void write(const TaggedCell& cell, LeafWriter& leaves);

 private:
  class Places;

  JsonParser& parser_;
  std::unique_ptr<Places> places_;
};

}  // namespace rankfold::parquet::writing

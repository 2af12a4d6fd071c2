// For --types auto: finds the type that all cells of a text column have.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/table/row.h"
#include "rankfold/table/schema.h"

namespace rankfold {

class World;
struct TableLayout;
struct TableOptions;

ColumnOrigin origin_of(const TableLayout& layout, std::size_t field, const TableOptions& options);

// A cell has a type if it is spelled as that type is written, and so would lose nothing by it.
class TypeSearch {
 public:
  explicit TypeSearch(std::vector<std::string> columns)
      : columns_(std::move(columns)), ruled_out_(columns_.size()) {}

  void add(const Rows& rows);
  // Collective. Those columns that are not to stay text.
  Schema finish(World& world);

 private:
  std::vector<std::string> columns_;
  std::vector<std::uint64_t> ruled_out_;  // A bit for each candidate.
};

}  // namespace rankfold

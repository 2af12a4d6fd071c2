// Turns rows in RowFormat::kTagged into the entries of leaves. The types are known only after the last row,
// so every page is first surveyed, and later written.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/io/output/dealer.h"
#include "rankfold/table/formats/parquet/writing/nested_column.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold::parquet::writing {

class TableColumns {
 public:
  TableColumns(World& world, Memory& memory, const TableOutput& output);

  void survey(std::string_view rows);
  // Collective, once all rows are surveyed and dealt. Nested cells are surveyed only now, since the order of
  // their keys depends on that of the rows.
  Layout lay_out(Dealer::Groups& groups);
  // Returns the number of rows.
  std::uint64_t write(std::string_view rows, LeafWriter& leaves);

 private:
  struct Target {
    std::size_t leaf = 0;
    std::unique_ptr<NestedColumn> nested{};
  };

  void merge_surveys();
  void survey_nested(Dealer::Groups& groups);

  World& world_;
  Schema schema_;
  std::vector<LeafSurvey> surveys_;
  JsonParser parser_;
  std::vector<Target> targets_;
};

}  // namespace rankfold::parquet::writing

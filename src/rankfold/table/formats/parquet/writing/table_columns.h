// Turns rows in RowFormat::kTagged into the entries of leaves. The types are known only after the last row,
// so the rows are first surveyed and made into blocks, and later written. A *block* is a number of rows, and
// then a strip of each column.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "rankfold/table/formats/parquet/writing/nested_column.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold::parquet::writing {

class TableColumns {
 public:
  // Gives `use` all of this rank's blocks in order, each with a number that orders it among those of other
  // ranks.
  using UseBlocks = std::function<void(std::uint64_t group, std::string_view blocks)>;
  using ReadBlocks = std::function<void(const UseBlocks& use)>;

  TableColumns(World& world, Memory& memory, const TableOutput& output);

  // Surveys some rows, and takes them off `rows`. Their block lasts until the next call.
  std::string_view take_block(std::string_view& rows);
  // Collective, once all rows are surveyed and dealt. Nested cells are surveyed only now, since the order of
  // their keys depends on that of the rows.
  Layout lay_out(const ReadBlocks& read);
  // After lay_out(), for a column that is neither text nor JSON.
  bool has_missing(std::size_t column) const { return surveys_[column].has_missing(); }
  // Returns the number of rows.
  std::uint64_t write(std::string_view blocks, LeafWriter& leaves);

 private:
  struct Target {
    std::size_t leaf = 0;
    std::unique_ptr<NestedColumn> nested{};
  };

  template <class F>
  std::uint64_t for_each_strip(std::string_view blocks, F f);
  void merge_surveys();
  void survey_nested(const ReadBlocks& read);

  World& world_;
  Schema schema_;
  std::vector<LeafSurvey> surveys_;
  std::vector<const char*> cells_;
  StripMaker strips_;
  Buffer block_;
  JsonParser parser_;
  std::vector<Target> targets_;
};

}  // namespace rankfold::parquet::writing

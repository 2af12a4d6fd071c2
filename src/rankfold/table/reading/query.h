// A selection and the reading options, checked and made ready for the scanner of each file.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/expression/syntax/step.h"
#include "rankfold/table/options.h"
#include "rankfold/table/schema.h"
#include "rankfold/table/selection.h"
#include "rankfold/text/times/times.h"

namespace rankfold {

// What --types says.
struct StatedTypes {
  // Throws UsageError.
  explicit StatedTypes(std::span<const std::string> lists);

  // The type of each of `names`, if it is given one.
  std::vector<std::optional<CellType>> of(const std::vector<std::string>& names) const;
  // Throws Error if a column that is given a type is not among `names`.
  void require_in(std::string_view path, const std::vector<std::string>& names) const;

  Schema columns;
  bool is_auto = false;
};

// Whether the format says that this text column holds times.
inline bool spells_times(TableFormat format, std::string_view column) {
  return format == TableFormat::kAccessLog && column == "time";
}

class TableQuery : public Selection {
 public:
  // Both throw UsageError.
  TableQuery(const TableOptions& table_options, Selection selection);
  TableQuery(const TableOptions& table_options, std::vector<std::string> names)
      : TableQuery(table_options, Selection{.columns = std::move(names)}) {}

  // The steps of the options, and then those of the selection.
  std::span<const expression::Step> all_steps() const { return *all_steps_; }
  bool has_tests() const;
  bool has_lets() const { return !let_names().empty(); }
  bool has_expressions() const;  // Any --let or --filter.
  std::vector<std::string> let_names() const;
  // Whether a JSON record can take the computed columns as members.
  bool keeps_records() const;
  // A bound on the memory that a scanner takes for the steps.
  std::size_t bytes_for_steps() const { return expression::bytes_for(all_steps()); }

  // `columns`, and then the table's own columns that the steps name.
  std::vector<std::string> wanted() const;
  // Those of them that are not computed, each once.
  std::vector<std::string> columns_read() const { return expression::columns_read(all_steps(), columns); }
  // The name of each cell of a row.
  std::vector<std::string> cell_names() const;
  // Those, and then the table's own columns that the steps name.
  std::vector<std::string> slots() const;
  // Like `times`, but for one slot alone. All files, and all copies of the query, share it.
  const TimeReader& times_of(std::size_t slot) const;

  TableOptions options;
  TimeReader times;
  StatedTypes types;

 private:
  std::shared_ptr<const std::vector<expression::Step>> all_steps_;
  std::shared_ptr<std::deque<TimeReader>> slot_times_ = std::make_shared<std::deque<TimeReader>>();
};

}  // namespace rankfold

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

#include "rankfold/table/options.h"
#include "rankfold/table/reading/condition.h"
#include "rankfold/table/schema.h"
#include "rankfold/table/selection.h"
#include "rankfold/text/times.h"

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

  // The columns that the user has named, --where's among them.
  std::vector<std::string> wanted() const;
  // The name of each cell of a batch: those of a row, and then one for each condition.
  std::vector<std::string> slots() const;
  // Like `times`, but for one slot alone. All files, and all copies of the query, share it.
  const TimeReader& times_of(std::size_t slot) const;

  TableOptions options;
  TimeReader times;
  StatedTypes types;
  std::vector<Condition> conditions;

 private:
  std::shared_ptr<std::deque<TimeReader>> slot_times_ = std::make_shared<std::deque<TimeReader>>();
};

}  // namespace rankfold

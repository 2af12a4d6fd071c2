#include "rankfold/cli/table_command.h"

#include <tuple>

namespace rankfold {
namespace {

// What is said of one side overrules what is said of both.
TableOptions merged(TableOptions both, const TableOptions& side) {
  using Options = TableOptions;
  constexpr std::tuple kMembers(&Options::format, &Options::delimiter, &Options::quote,
                                &Options::decimal_mark, &Options::names, &Options::skip_lines,
                                &Options::comment, &Options::totals, &Options::na, &Options::types,
                                &Options::time_format, &Options::where);
  const auto overrule = [&](auto member) {
    if (side.*member != Options().*member) both.*member = side.*member;
  };
  std::apply([&](auto... members) { (overrule(members), ...); }, kMembers);
  if (side.header || side.no_header)
    std::tie(both.header, both.no_header) = std::tie(side.header, side.no_header);
  // Computed columns and filters add up.
  both.let.insert(both.let.end(), side.let.begin(), side.let.end());
  both.filter.insert(both.filter.end(), side.filter.begin(), side.filter.end());
  return both;
}

}  // namespace

TableOptions combined(TableOptions reading, const TableOptions& more) {
  std::vector<std::string> tests = reading.where;
  tests.insert(tests.end(), more.where.begin(), more.where.end());
  reading = merged(std::move(reading), more);
  reading.where = std::move(tests);
  return reading;
}

void TwoTables::declare_inputs(Arguments& add) {
  add.option("LEFT", left, "A table: a file, a folder, a quoted glob, or - for standard input");
  add.option("RIGHT", right, "The table to look its keys up in");
}

void TwoTables::declare_reading(Arguments& add) {
  add.where("--left-where", left_only.where, "rows of LEFT");
  add.where("--right-where", right_only.where, "rows of RIGHT");
  add.table(both);
  add.table_of_side(left_only, "left");
  add.table_of_side(right_only, "right");
}

std::pair<Table, Table> TwoTables::open(Job& job) const {
  if (left == "-" && right == "-")
    throw UsageError("standard input can be only one side of a join. Save it to a file.");
  return {open_table(job, {left}, merged(both, left_only)),
          open_table(job, {right}, merged(both, right_only))};
}

}  // namespace rankfold

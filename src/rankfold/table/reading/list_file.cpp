#include "rankfold/table/reading/list_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "rankfold/table/columns.h"
#include "rankfold/table/reading/table_reader.h"

namespace rankfold {

std::optional<ListTable> list_as_table(const Inputs& list, const std::vector<std::string>& headings,
                                       const std::vector<std::string>& weight_headings) {
  if (!named_format(list.files().front().path, {})) return std::nullopt;
  const TableLayout layout = layout_of_file(list, 0, {});
  if (layout.names.empty()) return std::nullopt;

  ListTable table;
  table.options.totals = TableOptions::Totals::kKeep;
  const auto take_first_of = [&](const std::vector<std::string>& names) {
    const auto found = std::ranges::find_if(
        names, [&](const std::string& name) { return !find_column(layout.names, name).empty(); });
    if (found != names.end()) table.columns.push_back(*found);
    return found != names.end();
  };
  if (take_first_of(headings)) {
    take_first_of(weight_headings);
    return table;
  }

  if (layout.names.size() > (weight_headings.empty() ? 1 : 2)) {
    throw Error(fmt::format("{}: the list has several columns. Name the one to use {}.",
                            list.files().front().name(), fmt::join(headings, " or ")));
  }
  table.columns = layout.names;
  if (layout.format != TableFormat::kCsv && layout.format != TableFormat::kTsv) return table;
  if (!layout.dialect.quoted || list.head(0, kMiB).find('"') == std::string::npos) return std::nullopt;
  table.options.no_header = true;
  for (std::size_t i = 0; i < table.columns.size(); ++i) table.columns[i] = std::to_string(i + 1);
  return table;
}

}  // namespace rankfold

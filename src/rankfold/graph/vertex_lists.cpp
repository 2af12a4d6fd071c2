#include "rankfold/graph/vertex_lists.h"

#include "rankfold/runtime/report/outcome.h"
#include "rankfold/table/formats/edges/fields.h"
#include "rankfold/table/reading/table_reader.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

void for_each_listed_row(Context& context, const Inputs& file, const ListTable& table,
                         const std::function<void(const Row&)>& use) {
  const auto use_all = [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      try {
        use(rows[row]);
      } catch (const BadRecord& cause) {
        rows.reject(row, cause);
      }
    }
  };
  const RowHandler handler{
      .begin_segment = [](Segment, double) {}, .end_segment = [&] { context.world.poll(); }, .use = use_all};
  BadRecords bad_records(file);
  TableReader(context.world, context.pool, file, TableQuery(table.options, table.columns))
      .read(bad_records, handler);
  note_skipped(context, bad_records);
}

void for_each_listed_line(Context& context, const Inputs& file,
                          const std::function<void(std::string_view trimmed, std::string_view whole)>& use) {
  for_each_listed_row(context, file, {{.format = TableFormat::kText}, {"line"}}, [&](const Row& row) {
    const std::string_view line = trim(row[0]);
    if (!line.empty() && !is_remark(line)) use(line, row[0]);
  });
}

std::vector<std::string> vertex_headings() {
  return {"page", "id", "vertex", "node", "name", "source", "target"};
}

void read_vertices(Context& context, const Inputs& file, const std::function<void(std::string_view)>& add) {
  if (const std::optional<ListTable> table = list_as_table(file, vertex_headings())) {
    return for_each_listed_row(context, file, *table, [&](const Row& row) {
      if (!trim(row[0]).empty()) add(trim(row[0]));
    });
  }
  for_each_listed_line(context, file, [&](std::string_view id, std::string_view /*whole*/) {
    if (id.find('\t') != std::string_view::npos) throw BadRecord("expected one id, found several fields");
    add(id);
  });
}

}  // namespace rankfold

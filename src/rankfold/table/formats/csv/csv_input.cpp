// What is usual in CSV and TSV files.
#include <list>
#include <memory>

#include "rankfold/table/formats/csv/commented_quoting.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/formats/csv/header.h"

namespace rankfold {

// One column is what a job's own output may be: its name has no separator, or is quoted.
bool is_tsv_line(std::string_view line) {
  return line.find('\t') != std::string_view::npos || line.find_first_of(",;|") == std::string_view::npos ||
         (line.starts_with('"') && line.find('"', 1) == line.size() - 1);
}

std::optional<TableLayout> detect_csv(const TableHead& head, std::size_t start, const TableOptions& options) {
  return detect_separated(head, start, options, {});
}

std::optional<TableLayout> detect_tsv(const TableHead& head, std::size_t start, const TableOptions& options) {
  return detect_separated(head, start, options,
                          {.format = TableFormat::kTsv, .separators = "\t", .quoted = false});
}

const Quoting* delimited_quoting(const TableLayout& layout) {
  struct Known {
    Dialect dialect;
    std::string comment;
    std::unique_ptr<Quoting> quoting;
  };
  static std::list<Known> met;
  if (!layout.dialect.quoted) return nullptr;
  for (const Known& known : met) {
    if (known.dialect == layout.dialect && known.comment == layout.comment) return known.quoting.get();
  }
  std::unique_ptr<Quoting> quoting = std::make_unique<CsvQuoting>(layout.dialect);
  if (!layout.comment.empty()) quoting = std::make_unique<CommentedQuoting>(layout.dialect, layout.comment);
  return met.emplace_back(Known{layout.dialect, layout.comment, std::move(quoting)}).quoting.get();
}

}  // namespace rankfold

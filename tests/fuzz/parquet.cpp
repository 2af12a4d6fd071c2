// Any bytes, as a Parquet file, give rows, bad records or an Error, and the same rows however they are split.
#include "rankfold/table/formats/parquet/parquet.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "rankfold/base/file.h"
#include "rankfold/base/memory.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/reading/scanner.h"
#include "rankfold/text/utf8.h"

namespace {

using namespace rankfold;

// A few bytes can stand for billions of rows.
constexpr std::uint64_t kMostRows = 1500;

// For each of the rows from `first` on, a hash of its cells, or 0 for a bad record.
std::vector<std::size_t> read_rows(const std::string& path, std::uint64_t first, bool is_typed) {
  Memory memory(kMiB);
  const std::unique_ptr<TableFile> table = open_parquet_table(path, {}, memory);
  const TableLayout& layout = table->layout();
  Selection selection{.all_columns = layout.names, .with_record = !is_typed};
  for (const CellType type : layout.types)
    selection.forms.push_back({is_typed ? CellForm::Kind::kTyped : CellForm::Kind::kText, type});
  std::vector<std::size_t> hashes(kMostRows);
  const auto use = [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      std::size_t& hash = hashes.at(table->row_of(rows.batch->record(row).data()));
      for (std::size_t field = 0; field < layout.names.size(); ++field) {
        const std::string_view cell = rows[row][field];
        const CellDictionary dictionary = rows.batch->dictionaries[field];
        if (dictionary.id != 0 && CellDictionary::index_of(cell) >= dictionary.size) std::abort();
        const CellType type = is_typed ? layout.types[field] : CellType::kText;
        if (type != CellType::kNested &&
            find_invalid_utf8(text_of(type, cell, *rows.batch)) != std::string_view::npos)
          std::abort();
        hash = (31 * hash) + std::hash<std::string_view>()(cell);
      }
    }
  };
  const RowSink sink{use, [](const char*, const BadRecord&) {}};
  const TableQuery query({}, selection);
  TableScanner scanner(query, path, layout, sink);
  table->scan({first, kMostRows, kMostRows}, scanner, memory);
  return hashes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const File kFile(memfd_create("parquet", 0), "memory");
  if (ftruncate(kFile.descriptor(), 0) != 0) std::abort();
  if (size > 0) kFile.write_at({data, size}, 0);
  const std::string path = "/proc/self/fd/" + std::to_string(kFile.descriptor());
  try {
    const bool is_typed = size % 2 == 0;
    const auto first = static_cast<std::ptrdiff_t>(size % 97);
    const std::vector<std::size_t> all = read_rows(path, 0, is_typed);
    const std::vector<std::size_t> later = read_rows(path, static_cast<std::uint64_t>(first), is_typed);
    if (!std::equal(all.begin() + first, all.end(), later.begin() + first)) std::abort();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

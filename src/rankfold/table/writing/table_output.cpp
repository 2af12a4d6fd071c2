#include "rankfold/table/writing/table_output.h"

#include <fmt/core.h>

#include <unordered_set>

#include "rankfold/io/output/pending_shards.h"
#include "rankfold/io/output/quoting.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

void TableOutput::refuse_spreadsheet() const {
  if (for_spreadsheet) throw UsageError("--for-spreadsheet applies to CSV. Pass -o FILE.csv.");
}

void TableOutput::check_named_columns() const {
  refuse_spreadsheet();
  if (omit_header) throw UsageError("--omit-header applies to CSV and TSV. Leave it out.");
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : columns) {
    if (!name.empty() && seen.insert(name).second) continue;
    throw Error(fmt::format(
        "{}: each column needs a name of its own there, and {} is not one. Rename it, or write TSV.", path,
        excerpt(name)));
  }
}

void TableOutput::check_typed_file(std::string_view title) const {
  if (columns.empty()) {
    throw UsageError(fmt::format("{}: the result is plain lines, which {} cannot hold. End the name in .txt.",
                                 path, title));
  }
  check_named_columns();
}

void TableOutput::require_plain_file(std::string_view title, std::string_view ending) const {
  if (!is_direct && compression_of(path) == Compression::kNone) return;
  throw UsageError(fmt::format("{}: {} can be written only as a plain file. Name one that ends in .{}.", path,
                               title, ending));
}

std::unique_ptr<Destination> open_text_output(World& world, PagePool& pool, const TableOutput& output,
                                              RowFormat rows) {
  const Compression compression = compression_of(output.path);
  if (compression == Compression::kBzip2 || compression == Compression::kXz) {
    throw UsageError(output.path +
                     ": rankfold reads this compression but does not write it. End the name in .gz or .zst.");
  }
  const std::string header =
      header_line(rows, output.omit_header ? std::vector<std::string>() : output.columns);
  if (output.is_direct) return direct_destination(world, pool, output.path, header, compression);
  std::unique_ptr<FileDestination> files = file_destination(world, pool, output.path, header, compression);
  if (!names_shards(output.path)) return files;
  return std::make_unique<ShardCutter>(world, pool, rows, output.shard_size, std::move(files));
}

}  // namespace rankfold

#include "rankfold/io/table_writer.h"

#include <fmt/core.h>
#include <algorithm>
#include "rankfold/io/pending_file.h"
#include "rankfold/io/table/layout.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

RowFormat format_of(const TableOutput& output) {
  const std::optional<TableFormat> named = named_format(output.path, {});
  const std::vector<std::string>& columns = output.columns;
  if (columns.empty() && named == TableFormat::kHdf5)
    throw UsageError(output.path +
                     ": the result is plain lines, which HDF5 cannot hold. End the name in .txt.");
  if (columns.empty()) return RowFormat::kLines;
  if (named == TableFormat::kCsv)
    return output.for_spreadsheet ? RowFormat::kSpreadsheetCsv : RowFormat::kCsv;
  if (output.for_spreadsheet) throw UsageError("--for-spreadsheet applies to CSV. Pass -o FILE.csv.");
  if (named == TableFormat::kHdf5 || named == TableFormat::kJsonl) {
    for (const std::string& name : columns) {
      if (!name.empty() && std::ranges::count(columns, name) == 1) continue;
      throw Error(fmt::format(
          "{}: each column needs a name of its own there, and {} is not one. Rename it, or write TSV.",
          output.path, excerpt(name)));
    }
    return named == TableFormat::kHdf5 ? RowFormat::kTagged : RowFormat::kJsonl;
  }
  return RowWriter::header_needs_quotes(output.columns) ? RowFormat::kQuotedTsv : RowFormat::kTsv;
}

}  // namespace

TableWriter::TableWriter(World& world, PagePool& pool, TableOutput output)
    : world_(world),
      pool_(pool),
      output_(std::move(output)),
      compression_(compression_of(output_.path)),
      rows_(pool, format_of(output_), output_.columns,
            [this](Page page) { destination_->append(std::move(page)); }),
      first_format_(rows_.format()) {
  if (compression_ == Compression::kBzip2 || compression_ == Compression::kXz) {
    throw UsageError(output_.path +
                     ": rankfold reads this compression but does not write it. End the name in .gz or .zst.");
  }
  destination_ = open_plain(first_format_);
}

void TableWriter::end_segment(Segment segment) {
  rows_.flush();
  destination_->end_segment(segment);
}

TableWriter::Counts TableWriter::commit() {
  // Whether TSV needs quotes is known only now. It seldom does, so that case pays for a second pass.
  const bool needs_quotes = world_.any(rows_.format() != first_format_);
  if (needs_quotes) {
    std::unique_ptr<Destination> quoted = open_plain(RowFormat::kQuotedTsv);
    std::uint64_t page_number = 0;
    destination_->replay(*quoted, [&](Page page) {
      return page_number++ < rows_.plain_pages() ? RowWriter::requote(pool_, std::move(page))
                                                 : std::move(page);
    });
    destination_ = std::move(quoted);
  }
  // Segments depend on the rank count, and compressed bytes depend on where members are cut.
  if (compression_ != Compression::kNone) {
    std::unique_ptr<Destination> packed = open_destination(world_, pool_, output_.path, "");
    uncompressed_->recut(*packed, [&](std::string_view piece) { return compress(piece, compression_); });
    destination_ = std::move(packed);
  }
  destination_->commit();
  return {world_.sum(rows_.rows()), world_.sum(needs_quotes ? 0 : rows_.blank_rows())};
}

std::unique_ptr<Destination> TableWriter::open_plain(RowFormat format) {
  if (format == RowFormat::kTagged) {
    if (compression_ != Compression::kNone || is_direct_output(world_, output_.path)) {
      throw UsageError(output_.path +
                       ": HDF5 can be written only as a plain file. Name one that ends in .h5.");
    }
    return hdf5_destination(world_, pool_, output_.path, output_.columns);
  }
  const std::string header = RowWriter::header(format, output_.columns);
  if (compression_ == Compression::kNone) return open_destination(world_, pool_, output_.path, header);
  std::unique_ptr<FileDestination> file = file_destination(world_, pool_, output_.path, header);
  uncompressed_ = file.get();
  return file;
}

}  // namespace rankfold

#include "rankfold/table/table_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/io/output/pending_shards.h"
#include "rankfold/table/formats/layout.h"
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
    if (output.omit_header) throw UsageError("--omit-header applies to CSV and TSV. Leave it out.");
    for (const std::string& name : columns) {
      if (!name.empty() && std::ranges::count(columns, name) == 1) continue;
      throw Error(fmt::format(
          "{}: each column needs a name of its own there, and {} is not one. Rename it, or write TSV.",
          output.path, excerpt(name)));
    }
    return named == TableFormat::kHdf5 ? RowFormat::kTagged : RowFormat::kJsonl;
  }
  return !output.omit_header && RowWriter::header_needs_quotes(columns) ? RowFormat::kQuotedTsv
                                                                        : RowFormat::kTsv;
}

}  // namespace

TableWriter::TableWriter(World& world, PagePool& pool, TableOutput output)
    : world_(world),
      pool_(pool),
      output_(std::move(output)),
      compression_(compression_of(output_.path)),
      is_direct_(is_direct_output(world, output_.path)),
      joiner_(world, pool.memory(),
              [this](SegmentRange range) {
                rows_.flush();
                destination_->end_segments(range);
              }),
      rows_(pool, format_of(output_), output_.columns,
            [this](Page page) {
              joiner_.add_bytes(page.size());
              destination_->append(std::move(page));
            }),
      first_format_(rows_.format()) {
  if (compression_ == Compression::kBzip2 || compression_ == Compression::kXz) {
    throw UsageError(output_.path +
                     ": rankfold reads this compression but does not write it. End the name in .gz or .zst.");
  }
  if (first_format_ == RowFormat::kTagged && (compression_ != Compression::kNone || is_direct_))
    throw UsageError(output_.path + ": HDF5 can be written only as a plain file. Name one that ends in .h5.");
  destination_ = open(first_format_);
}

TableWriter::Counts TableWriter::commit() {
  joiner_.flush();
  // Whether TSV needs quotes is known only now. It seldom does, so that case pays for a second pass.
  const bool needs_quotes = world_.any(rows_.format() != first_format_);
  if (needs_quotes) {
    std::unique_ptr<Destination> quoted = open(RowFormat::kQuotedTsv);
    std::uint64_t replayed = 0;
    destination_->replay(*quoted, [&](Page page) {
      replayed += page.size();
      return replayed <= rows_.plain_bytes() ? RowWriter::requote(pool_, std::move(page)) : std::move(page);
    });
    destination_ = std::move(quoted);
  }
  destination_->commit();
  return {world_.sum(rows_.rows()), world_.sum(needs_quotes ? 0 : rows_.blank_rows())};
}

std::unique_ptr<Destination> TableWriter::open(RowFormat format) {
  const std::string& path = output_.path;
  const std::string header =
      RowWriter::header(format, output_.omit_header ? std::vector<std::string>() : output_.columns);
  if (is_direct_) return direct_destination(world_, pool_, path, header, compression_);
  const bool is_hdf5 = format == RowFormat::kTagged;
  if (is_hdf5 && !names_shards(path)) return hdf5_destination(world_, pool_, path, output_.columns);
  std::unique_ptr<FileDestination> files = is_hdf5
                                               ? hdf5_shards(world_, pool_, path, output_.columns)
                                               : file_destination(world_, pool_, path, header, compression_);
  if (!names_shards(path)) return files;
  return std::make_unique<ShardCutter>(world_, pool_, format, output_.shard_size, std::move(files));
}

}  // namespace rankfold

#include "rankfold/table/formats/hdf5/hdf5_table.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/base/file.h"
#include "rankfold/base/units.h"
#include "rankfold/table/formats/hdf5/hdf5_layout.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

Hdf5File open_table_file(const std::string& path) {
  std::array<char, 3> start{};
  if (File(path, O_RDONLY).read_at(start.data(), start.size(), 0); start == std::array{'C', 'D', 'F'})
    throw Error(path + ": this is classic netCDF, which is not HDF5. Convert it with: nccopy -k nc4");
  Hdf5File file = Hdf5File::open(path);
  if (file.has_attribute(kHdf5VersionAttribute) &&
      file.attribute<std::uint64_t>(kHdf5VersionAttribute) > kHdf5TableVersion)
    throw Error(path + ": a later rankfold wrote this table. Read it with that one.");
  return file;
}

}  // namespace

std::unique_ptr<TableFile> open_hdf5_table(const std::string& path, const TableOptions& /*options*/,
                                           Memory& /*memory*/) {
  return std::make_unique<Hdf5Table>(path);
}

Hdf5Table::Hdf5Table(const std::string& path) : path_(path), file_(open_table_file(path)) {
  layout_.format = TableFormat::kHdf5;
  add_group("/", 0);
  name_columns();
}

void Hdf5Table::add_group(const std::string& group, int depth) {
  for (const std::string& name : file_.children(group)) {
    try {
      add_object(group + name, depth);
    } catch (const Error& error) {
      columns_.push_back({.path = group + name, .refusal = error.what()});
    }
  }
}

void Hdf5Table::add_object(const std::string& object, int depth) {
  // Links may lead in a circle.
  constexpr int kDeepest = 8;
  const auto place = [&](const std::string& column) { return fmt::format("{}: {}", path_, column); };
  if (!file_.holds_values(object) || is_netcdf_dimension(file_, object)) return;
  if (file_.is_group(object)) {
    if (file_.children(object).size() == 2 && file_.has(object + "/bytes") &&
        file_.has(object + "/offsets")) {
      columns_.push_back(
          {object, Hdf5Cells(file_.dataset(object + "/bytes"), file_.dataset(object + "/offsets"),
                             {Hdf5Type::text(0), file_, object}, place(object))});
    } else if (depth < kDeepest) {
      add_group(object + '/', depth + 1);
    } else {
      throw Error(fmt::format("{} is more than {} groups deep.", place(object), kDeepest));
    }
    return;
  }
  const Hdf5Dataset dataset = file_.dataset(object);
  const auto members = dataset.members();
  if (members.empty())
    columns_.push_back(
        {object, Hdf5Cells(dataset, std::nullopt, {dataset.type(), file_, object}, place(object))});
  for (const auto& [member, values] : members) {
    Column& column = columns_.emplace_back(Column{object + '/' + hdf5_column_name(member)});
    try {
      column.cells.emplace(values, std::nullopt, Hdf5Decoding(values.type()), place(column.path));
    } catch (const Error& error) {
      column.refusal = error.what();
    }
  }
}

// A column's name is its path below the group that holds them all.
void Hdf5Table::name_columns() {
  std::string_view shared = columns_.empty() ? std::string_view() : columns_[0].path;
  for (const Column& column : columns_)
    shared = {shared.begin(), std::ranges::mismatch(shared, column.path).in1};
  for (const Column& column : columns_) {
    layout_.names.push_back(column_name_of_hdf5(std::string_view(column.path).substr(shared.rfind('/') + 1)));
    layout_.types.push_back(column.cells ? column.cells->type() : CellType::kText);
  }
}

std::uint64_t Hdf5Table::rows() const {
  std::uint64_t rows = 0;
  for (const Column& column : columns_) rows = std::max(rows, column.cells ? column.cells->rows() : 0);
  return rows;
}

std::uint64_t Hdf5Table::bytes_per_row() const {
  std::uint64_t bytes = 1;
  for (const Column& column : columns_) bytes += column.cells ? column.cells->bytes_per_row() : 0;
  return bytes;
}

Hdf5Cells& Hdf5Table::cells_of(std::size_t field) {
  Column& column = columns_[field];
  if (!column.cells)
    throw Error(column.refusal + " To read the other columns, name them, as with select --columns.");
  return *column.cells;
}

std::uint64_t Hdf5Table::rows_of(const std::vector<std::size_t>& fields) {
  const std::uint64_t rows = fields.empty() ? 0 : cells_of(fields[0]).rows();
  for (const std::size_t field : fields) {
    if (cells_of(field).rows() == rows) continue;
    throw Error(fmt::format(
        "{}: {} has {} values and {} has {}. Name columns of one length, as with select --columns.", path_,
        excerpt(layout_.names[fields[0]]), rows, excerpt(layout_.names[field]), cells_of(field).rows()));
  }
  return rows;
}

void Hdf5Table::make_whole_records(std::size_t count) {
  RowBatch texts;
  records_.spell(count, columns_.size(), [&](std::size_t row, std::size_t field) {
    if (field == 0) texts.flush();
    return text_of(layout_.types[field], cells_of(field)[first_ + row], texts);
  });
}

// A compressed column stays open, or its chunk would be decoded for every read. Others do while there is
// room.
Lease Hdf5Table::lease_datasets(const std::vector<std::size_t>& fields, Memory& memory) {
  constexpr std::size_t kForOpenDataset = 13 * kKiB;
  std::size_t needed = 0;
  std::size_t wanted = 0;
  std::size_t largest_chunk = 0;
  const Hdf5Dataset* previous = nullptr;
  for (const std::size_t field : fields) {
    for (const Hdf5Dataset* dataset : cells_of(field).datasets()) {
      if (previous != nullptr && dataset->is_stored_with(*previous)) continue;
      previous = dataset;
      if (const std::size_t chunk = dataset->chunk_bytes(); chunk > 0) {
        needed += kForOpenDataset + chunk;
        largest_chunk = std::max(largest_chunk, chunk);
      } else if (wanted < std::max(memory.limit() / 4, kMiB)) {
        wanted += kForOpenDataset;
      } else {
        columns_[field].stays_open = false;
      }
    }
  }
  // A filter has its input and its output while the last chunk is still kept.
  needed += 2 * largest_chunk;
  memory.require(needed, fmt::format("{}: reading {} in compressed chunks of up to {}", path_,
                                     format_count(fields.size(), "column"), format_bytes(largest_chunk)));
  return Lease(memory, needed + wanted);
}

Hdf5Table::Reading Hdf5Table::plan_reading(const TableScanner& scanner, Memory& memory) {
  constexpr std::size_t kMostRowsAhead = 1024;
  const std::vector<CellSource>& sources = scanner.sources();
  const bool whole_records = scanner.needs_whole_records();
  std::vector<bool> is_read(columns_.size(), whole_records || sources.empty());
  for (const CellSource& source : sources) is_read[source.field] = true;
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    if (is_read[field]) fields.push_back(field);
  }
  const std::uint64_t rows = rows_of(fields);
  if (!whole_records && sources.empty()) fields.clear();

  Lease datasets = lease_datasets(fields, memory);
  const std::size_t room = std::clamp(memory.limit() / 8, 4 * kMiB, 32 * kMiB);
  const std::size_t text_bytes = 4 * kMiB / std::max<std::size_t>(fields.size(), 1);
  return {std::move(fields),
          rows,
          std::min<std::size_t>(room / bytes_per_row(), kMostRowsAhead),
          text_bytes,
          std::move(datasets),
          Lease(memory)};
}

std::uint64_t Hdf5Table::read_from(RowRange range, Reading& reading, const Memory& memory) {
  const std::uint64_t wanted_end =
      std::min(std::max(range.end, std::min(range.first + reading.rows_ahead, range.run_end)), reading.rows);
  const std::size_t count = wanted_end - range.first;
  std::uint64_t end = range.end;
  const std::size_t longest = memory.longest_record();
  std::size_t row_bytes = 0;
  for (const std::size_t field : reading.fields) {
    Hdf5Cells& cells = cells_of(field);
    if (cells.has(range.first)) {
      row_bytes += cells[range.first].size();
    } else {
      const std::size_t others = reading.cells.size() - cells.held_bytes();
      const std::size_t most_bytes = std::max<std::size_t>(reading.text_bytes, count * cells.bytes_per_row());
      row_bytes += cells.read(range.first, count, most_bytes, longest - std::min(row_bytes, longest));
      reading.cells.resize(others + cells.held_bytes());
      if (!columns_[field].stays_open) std::ranges::for_each(cells.datasets(), &Hdf5Dataset::rest);
    }
    end = std::min(end, cells.end());
  }
  if (row_bytes > longest)
    throw Error(fmt::format("{}:{}: a row {}", path_, range.first + 1, memory.record_refusal(row_bytes)));
  return end;
}

void Hdf5Table::scan(RowRange range, TableScanner& scanner, Memory& memory) {
  if (!reading_) reading_ = plan_reading(scanner, memory);
  for (range.end = std::min(range.end, reading_->rows); range.first < range.end;) {
    first_ = range.first;
    range.first = read_from(range, *reading_, memory);
    const std::size_t count = range.first - first_;
    if (scanner.needs_whole_records()) {
      make_whole_records(count);
    } else {
      records_.mark(count);
    }
    pass_on(count, *reading_, scanner);
  }
}

void Hdf5Table::pass_on(std::size_t count, const Reading& reading, TableScanner& scanner) {
  std::vector<bool> is_invalid(count);
  for (const std::size_t field : reading.fields) {
    const std::vector<std::uint64_t>& rows = cells_of(field).invalid_rows();
    for (auto row = std::ranges::lower_bound(rows, first_); row != rows.end() && *row < first_ + count; ++row)
      is_invalid[*row - first_] = true;
  }
  const std::vector<CellSource>& sources = scanner.sources();
  RowBatch& batch = scanner.batch();
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view record = records_[row];
    if (is_invalid[row]) {
      batch.reject(record, BadRecord("the text is not UTF-8", "Store it as UTF-8"));
      continue;
    }
    std::string_view* const cells = batch.cells(batch.size());
    for (const CellSource& source : sources) {
      const Hdf5Cells& column = cells_of(source.field);
      const std::string_view cell = column[first_ + row];
      cells[source.slot] = source.is_typed ? cell : text_of(column.type(), cell, batch);
    }
    batch.commit(record);
  }
  batch.flush();
}

std::uint64_t Hdf5Table::row_of(const char* record) const { return first_ + records_.row_of(record); }

}  // namespace rankfold

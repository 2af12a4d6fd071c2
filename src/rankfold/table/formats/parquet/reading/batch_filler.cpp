#include "rankfold/table/formats/parquet/reading/batch_filler.h"

namespace rankfold::parquet::reading {

BatchFiller::BatchFiller(std::vector<WantedColumn> columns, const TableScanner& scanner, const Memory& memory)
    : columns_(std::move(columns)),
      whole_records_(scanner.needs_whole_records()),
      longest_row_(memory.longest_record()) {}

void BatchFiller::skip(std::uint64_t rows) {
  for (WantedColumn& column : columns_) {
    current_ = &column;
    column.reader->skip(rows);
  }
}

void BatchFiller::pass_on(std::uint64_t first, std::uint64_t end, RowBatch& batch) {
  constexpr std::size_t kMostTexts = 4096;
  const std::size_t most =
      whole_records_ ? std::clamp<std::size_t>(kMostTexts / columns_.size(), 1, kMostEntries) : kMostEntries;
  if (whole_records_) texts_.resize(most * columns_.size());
  for (first_ = first; first_ < end;) {
    std::size_t rows = std::min<std::uint64_t>(end - first_, std::min(batch.room(), most));
    std::size_t longest = 0;
    for (WantedColumn& column : columns_) {
      current_ = &column;
      rows = std::min(rows, column.reader->ready());
      longest += column.reader->longest();
    }
    for (WantedColumn& column : columns_) fill(column, rows, batch);
    if (longest > longest_row_) refuse_long_rows(rows, batch);
    make_records(rows, batch);
    batch.commit_rows(bad_.empty() ? rows : drop_bad_rows(rows, batch));
    if (batch.size() > 0 || !batch.faults.empty()) batch.flush();
    first_ += rows;
  }
}

void BatchFiller::fill(WantedColumn& column, std::size_t rows, RowBatch& batch) {
  current_ = &column;
  column.reader->read(rows);
  const CellSource* previous = nullptr;
  for (const CellSource& source : column.sources) {
    const CellColumn out{batch.cells(0) + source.slot, batch.width()};
    if (previous != nullptr && previous->is_typed == source.is_typed) {
      const CellColumn same{batch.cells(0) + previous->slot, batch.width()};
      for (std::size_t row = 0; row < rows; ++row) out[row] = same[row];
      batch.dictionaries[source.slot] = batch.dictionaries[previous->slot];
    } else {
      batch.dictionaries[source.slot] =
          column.reader->fill(source.is_typed ? CellsAs::kTyped : CellsAs::kText, out, batch, bad_);
    }
    previous = &source;
  }
  if (whole_records_)
    column.reader->fill(CellsAs::kText, {texts_.data() + column.field, columns_.size()}, batch, bad_);
  columns_of_bad_.resize(bad_.size(), &column);
}

void BatchFiller::refuse_long_rows(std::size_t rows, RowBatch& batch) {
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t size = 0;
    for (const WantedColumn& column : columns_) {
      size += whole_records_ ? texts_[(row * columns_.size()) + column.field].size()
                             : batch.cells(row)[column.sources.front().slot].size();
    }
    if (size > longest_row_) throw LongRow(first_ + row, size);
  }
}

void BatchFiller::make_records(std::size_t rows, RowBatch& batch) {
  std::string_view* const records = &batch.record(0);
  if (!whole_records_) {
    const char* const marks = records_.mark(rows);
    for (std::size_t row = 0; row < rows; ++row) records[row] = {marks + row, marks + row};
    return;
  }
  const std::size_t width = columns_.size();
  records_.spell(rows, width,
                 [&](std::size_t row, std::size_t column) { return texts_[(row * width) + column]; });
  for (std::size_t row = 0; row < rows; ++row) records[row] = records_[row];
}

// Returns the number of rows that are left.
std::size_t BatchFiller::drop_bad_rows(std::size_t rows, RowBatch& batch) {
  std::vector<bool> is_bad(rows);
  for (std::size_t i = 0; i < bad_.size(); ++i) {
    const auto [row, leaf] = bad_[i];
    if (!is_bad[row])
      batch.faults.push_back({batch.record(row).data(), fault_of(*leaf, columns_of_bad_[i]->name)});
    is_bad[row] = true;
  }
  bad_.clear();
  columns_of_bad_.clear();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (is_bad[row]) continue;
    if (kept != row) std::copy_n(batch.cells(row), batch.width(), batch.cells(kept));
    batch.record(kept++) = batch.record(row);
  }
  return kept;
}

std::uint64_t BatchFiller::row_of(const char* record) const { return first_ + records_.row_of(record); }

}  // namespace rankfold::parquet::reading

#include "rankfold/table/arrow/imported.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "rankfold/base/hash.h"
#include "rankfold/base/memory.h"
#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/arrow/slots.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/ascii.h"

namespace rankfold::arrow {
namespace {

constexpr std::size_t kCellsInRun = 2048;

}  // namespace

// Rows of one batch, few enough that their cells stay in the cache.
struct Imported::Run {
  const ArrowArray& batch;
  std::uint64_t first_row;
  std::int64_t first_index;  // In the batch.
  std::size_t rows;

  Run only(std::size_t row) const {
    return {batch, first_row + row, first_index + static_cast<std::int64_t>(row), 1};
  }
};

Imported::Imported(std::string subject, Owned<ArrowArrayStream> stream) : subject_(std::move(subject)) {
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* const cause = stream->get_last_error(stream.get());
    throw Error(fmt::format("{}: the stream of Arrow batches failed: {}", subject_,
                            cause != nullptr ? cause : std::strerror(code)));
  };
  Owned<ArrowSchema> schema;
  check(stream->get_schema(stream.get(), schema.get()));
  read_schema(*schema);
  for (;;) {
    Owned<ArrowArray> batch;
    check(stream->get_next(stream.get(), batch.get()));
    if (!batch) return;
    add(std::move(batch));
  }
}

Imported::Imported(std::string subject, const ArrowSchema& schema, Owned<ArrowArray> array)
    : subject_(std::move(subject)) {
  read_schema(schema);
  add(std::move(array));
}

void Imported::read_schema(const ArrowSchema& schema) {
  type_.layout = Type::Layout::kStruct;
  is_one_array_ = std::string_view(schema.format) != "+s";
  const ArrowSchema* const whole = &schema;
  const std::span<const ArrowSchema* const> columns(
      is_one_array_ ? &whole : schema.children,
      is_one_array_ ? 1 : static_cast<std::size_t>(schema.n_children));
  for (const ArrowSchema* const column : columns) {
    const std::string_view name = column->name != nullptr ? column->name : "";
    type_.children.push_back(type_of(*column, fmt::format("{}: column {}", subject_, excerpt(name))));
  }
  if (is_one_array_ && type_.children[0].name.empty()) type_.children[0].name = "value";
}

void Imported::add(Owned<ArrowArray> batch) {
  if (!fits(is_one_array_ ? type_.children[0] : type_, *batch))
    throw Error(subject_ +
                ": a batch does not have the types of its schema. Give all batches the same columns.");
  if (batch->length == 0) return;
  starts_.push_back(rows() + static_cast<std::uint64_t>(batch->length));
  batches_.push_back(std::move(batch));
}

Imported::Columns Imported::columns() const {
  Columns columns;
  for (const Type& column : type_.children) columns.emplace_back(column.name, column.cell_type());
  return columns;
}

template <class F>
void Imported::for_each_run(std::uint64_t first, std::uint64_t end, F f) const {
  const std::uint64_t most_rows = (kCellsInRun / (type_.children.size() + 1)) + 1;
  while (first < end) {
    const auto batch =
        static_cast<std::size_t>(std::ranges::upper_bound(starts_, first) - starts_.begin()) - 1;
    const std::uint64_t rows = std::min({most_rows, end - first, starts_[batch + 1] - first});
    f(Run{*batches_[batch], first, static_cast<std::int64_t>(first - starts_[batch]), rows});
    first += rows;
  }
}

// Calls f(slots) for the run's rows of one column, whose places it leaves at the start of `places`.
template <class F>
void Imported::with_slots(const Run& run, std::size_t column, std::span<std::int64_t> places, RowBatch& room,
                          F f) const {
  places = places.first(run.rows);
  std::iota(places.begin(), places.end(), run.first_index);
  try {
    // The batch may have an offset and nulls of its own.
    if (!is_one_array_) [[maybe_unused]]
      const Slots rows(type_, run.batch, places, room);
    f(Slots(type_.children[column], is_one_array_ ? run.batch : *run.batch.children[column], places, room));
  } catch (const BadSlot& bad) {
    const std::uint64_t row = run.first_row + bad.slot;
    throw Error(fmt::format("{}: row {}: column {} {}.", subject_, row + 1,
                            excerpt(type_.children[column].name), bad.cause),
                ExitCode::kFailed, row);
  }
}

void Imported::write(std::uint64_t first, std::uint64_t end, const Memory& memory, RowWriter& writer) const {
  const std::size_t width = type_.children.size();
  const std::size_t longest_row = memory.longest_record();
  std::vector<CellType> types;
  for (const Type& column : type_.children) types.push_back(column.cell_type().value_or(CellType::kText));
  // Such cells are no views of the array, and may be long. So they are made for one row at a time.
  const auto is_copied = [](CellType type) { return type == CellType::kBinary || type == CellType::kNested; };
  const bool has_copies = std::ranges::any_of(types, is_copied);
  RowBatch run_room;
  RowBatch row_room;
  std::vector<std::int64_t> places(kCellsInRun + 1);
  std::vector<std::string_view> cells(kCellsInRun + width);
  const auto read = [&](const Run& run, std::size_t column, std::string_view* row, RowBatch& room) {
    const parquet::reading::CellColumn out{row + column, width};
    with_slots(run, column, places, room, [&](const Slots& slots) { slots.make_cells(out); });
    for (std::size_t i = 0; i < run.rows; ++i) {
      if (places[i] == Slots::kNull) out[i] = missing_cell(types[column]);
    }
  };
  for_each_run(first, end, [&](const Run& run) {
    for (std::size_t column = 0; column < width; ++column) {
      if (!is_copied(types[column])) read(run, column, cells.data(), run_room);
    }
    for (std::size_t i = 0; i < run.rows; ++i) {
      std::string_view* const row = cells.data() + (i * width);
      std::size_t size = 0;
      for (std::size_t column = 0; column < width; ++column) {
        if (is_copied(types[column])) read(run.only(i), column, row, row_room);
        size += row[column].size();
      }
      if (size > longest_row)
        throw Error(
            fmt::format("{}: row {}: a row {}", subject_, run.first_row + i + 1, memory.record_refusal(size)),
            ExitCode::kFailed, run.first_row + i);
      for (std::size_t column = 0; column < width; ++column) write_cell(writer, types[column], row[column]);
      writer.end_row();
      if (has_copies) row_room.flush();
    }
    run_room.flush();
  });
}

std::uint64_t Imported::digest(std::uint64_t first, std::uint64_t end) const {
  RowBatch room;
  std::vector<std::int64_t> places(kCellsInRun + 1);
  std::uint64_t sum = 0;
  const auto add = [&](const Run& run, std::size_t column) {
    with_slots(run, column, places, room,
               [&](const Slots& slots) { sum += slots.digest(scramble(column) + run.first_row); });
    room.flush();
  };
  for_each_run(first, end, [&](const Run& run) {
    for (std::size_t column = 0; column < type_.children.size(); ++column) {
      if (type_.children[column].cell_type() != CellType::kNested) {
        add(run, column);
        continue;
      }
      for (std::size_t row = 0; row < run.rows; ++row) add(run.only(row), column);
    }
  });
  return sum;
}

}  // namespace rankfold::arrow

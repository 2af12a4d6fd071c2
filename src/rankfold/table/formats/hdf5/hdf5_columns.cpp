#include "rankfold/table/formats/hdf5/hdf5_columns.h"

#include <algorithm>

#include "rankfold/table/cell.h"
#include "rankfold/table/formats/hdf5/hdf5_layout.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold {

Hdf5Columns::Hdf5Columns(const TableOutput& output)
    : traits_(output.columns.size()), widths_(output.columns.size()) {
  for (const std::string& name : output.columns)
    columns_.push_back({hdf5_column_name(name), output.column(columns_.size()).type});
}

template <class F>
void Hdf5Columns::for_each_cell(const Page& rows, F f) {
  texts_.flush();
  for_each_tagged(rows.bytes(), columns_.size(), f);
}

void Hdf5Columns::add_size(std::size_t column, std::size_t size, Counts& counts) {
  widths_[column] = std::max<std::uint64_t>(widths_[column], size);
  counts[column] += size;
  if (column == 0) ++counts.back();
}

void Hdf5Columns::examine(const Page& rows, Counts& counts) {
  for_each_cell(rows, [&](std::size_t column, const TaggedCell& cell) {
    traits_[column] |= Hdf5Storage::traits_of(cell);
    add_size(column, cell.bytes.size(), counts);
  });
}

bool Hdf5Columns::choose_types(World& world) {
  world.all_reduce(traits_, World::Op::kOr);
  bool respells = false;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].storage = Hdf5Storage(traits_[i], columns_[i].declared);
    if (!columns_[i].storage.respells()) continue;
    widths_[i] = 0;
    respells = true;
  }
  return respells;
}

void Hdf5Columns::measure(const Page& rows, Counts& counts) {
  for_each_cell(rows, [&](std::size_t column, const TaggedCell& cell) {
    add_size(column, columns_[column].storage.text(cell, texts_).size(), counts);
  });
}

// Text is padded to one width, which any HDF5 tool reads, unless that would multiply the file's size.
Hdf5Columns::Counts Hdf5Columns::choose_widths(World& world, Counts own) {
  Counts totals = std::move(own);
  world.all_reduce(totals, World::Op::kSum);
  world.all_reduce(widths_, World::Op::kMax);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    column.type = column.storage.type();
    if (!column.storage.is_text()) continue;
    const std::uint64_t most_padded = (8 * totals[i]) + (64 * totals.back()) + (16 * kMiB);
    column.type.bytes = std::max<std::uint64_t>(widths_[i], 1);
    column.is_packed = column.storage.has_zero_bytes() || Uint128{widths_[i]} * totals.back() > most_padded;
  }
  return totals;
}

std::vector<std::size_t> Hdf5Columns::packed() const {
  std::vector<std::size_t> packed;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].is_packed) packed.push_back(i);
  }
  return packed;
}

// The first offset of packed text is 0, which the file holds wherever nothing is written.
void Hdf5Columns::add_to(ArrayFile& file, const Counts& totals) {
  std::vector<ArrayFile::Shape> shapes;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    column.array = shapes.size();
    if (column.is_packed) {
      shapes.push_back({column.name + "/bytes", Hdf5Type::of<char>(), totals[i]});
      shapes.push_back({column.name + "/offsets", Hdf5Type::of<std::uint64_t>(), totals.back() + 1});
    } else {
      shapes.push_back({column.name, column.type, totals.back()});
    }
  }
  file.add(shapes);
  file.set_attribute(kHdf5VersionAttribute, kHdf5TableVersion);
  for (const Column& column : columns_) {
    if (const auto type = column.storage.stated_type())
      file.set_attribute(kHdf5TypeAttribute, std::string(name_of(*type)), column.name);
    if (const auto mark = column.storage.missing_text())
      file.set_attribute(kHdf5FillAttribute, std::string(*mark), column.name);
  }
}

void Hdf5Columns::write(ArrayFile& file, const Page& rows, Counts& before) {
  std::uint64_t count = 0;
  for_each_cell(rows, [&](std::size_t i, const TaggedCell& cell) {
    Column& column = columns_[i];
    if (i == 0) ++count;
    if (column.storage.is_text()) {
      const std::string_view text = column.storage.text(cell, texts_);
      column.cells.emplace_back(text.data(), text.size());
    } else {
      column.numbers.resize(count * column.type.bytes);
      column.storage.put_number(cell, &column.numbers[(count - 1) * column.type.bytes]);
    }
  });
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    if (column.is_packed) {
      write_packed(file, column, before.back(), before[i]);
    } else if (column.storage.is_text()) {
      write_padded(file, column, before.back());
    } else {
      file.write(column.array, before.back(), column.numbers);
    }
    column.cells.clear();
    column.numbers.clear();
  }
  before.back() += count;
}

void Hdf5Columns::write_packed(ArrayFile& file, const Column& column, std::uint64_t row,
                               std::uint64_t& offset) {
  std::string bytes;
  std::vector<std::uint64_t> ends;
  for (const std::string_view cell : column.cells) ends.push_back(offset + bytes.append(cell).size());
  file.write(column.array, offset, bytes);
  file.write(column.array + 1, row + 1, std::span(ends));
  offset += bytes.size();
}

void Hdf5Columns::write_padded(ArrayFile& file, const Column& column, std::uint64_t row) {
  const std::size_t width = column.type.bytes;
  const std::size_t most = divide_up(kMiB, width);
  for (std::span rest(column.cells); !rest.empty();) {
    const std::size_t count = std::min(most, rest.size());
    std::string bytes(count * width, '\0');
    for (std::size_t i = 0; i < count; ++i) copy_bytes(&bytes[i * width], rest[i]);
    file.write(column.array, row, bytes);
    row += count;
    rest = rest.subspan(count);
  }
}

}  // namespace rankfold

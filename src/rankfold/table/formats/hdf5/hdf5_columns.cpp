#include "rankfold/table/formats/hdf5/hdf5_columns.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/hdf5/hdf5_table.h"

namespace rankfold {
namespace {

// The types that a cell rules out for its column.
constexpr std::uint64_t kNotSigned = 1;
constexpr std::uint64_t kNotUnsigned = 2;
constexpr std::uint64_t kNotFloat = 4;
constexpr std::uint64_t kNotPadded = 8;

template <class Integer>
std::optional<Integer> to_integer(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// An empty cell is NaN.
double to_double(std::string_view text) {
  double value = std::numeric_limits<double>::quiet_NaN();
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// A number's type must give back the digits that it was given.
std::uint64_t misfits(std::optional<CellType> tag, std::string_view cell) {
  constexpr std::size_t kExactDigits = 15;
  if (tag && tag != CellType::kInteger && tag != CellType::kDecimal && tag != CellType::kDouble)
    return kNotSigned | kNotUnsigned | kNotFloat |
           (cell.find('\0') != std::string_view::npos ? kNotPadded : 0U);
  if (tag == CellType::kDouble || cell.empty()) return kNotSigned | kNotUnsigned;
  const bool is_signed = to_integer<std::int64_t>(cell).has_value();
  const bool is_float =
      (is_signed && cell.size() <= kExactDigits) || fmt::format("{}", to_double(cell)) == cell;
  return (is_signed ? 0U : kNotSigned) | (to_integer<std::uint64_t>(cell) ? 0U : kNotUnsigned) |
         (is_float ? 0U : kNotFloat);
}

Hdf5Type type_of(std::uint64_t misfits, std::uint64_t width) {
  if (width == 0) return Hdf5Type::text(1);
  if ((misfits & kNotSigned) == 0) return Hdf5Type::of<std::int64_t>();
  if ((misfits & kNotUnsigned) == 0) return Hdf5Type::of<std::uint64_t>();
  return (misfits & kNotFloat) == 0 ? Hdf5Type::of<double>() : Hdf5Type::text(width);
}

}  // namespace

Hdf5Columns::Hdf5Columns(const std::vector<std::string>& names)
    : misfits_(names.size()), widths_(names.size()) {
  for (const std::string& name : names) columns_.push_back({hdf5_column_name(name)});
}

template <class F>
void Hdf5Columns::for_each_cell(const Page& rows, F f) const {
  texts_.flush();
  std::string_view rest = rows.bytes();
  for (std::size_t column = 0; !rest.empty(); column = column + 1 == columns_.size() ? 0 : column + 1) {
    const auto [type, bytes] = RowWriter::take_tagged_cell(rest);
    f(column, type, type ? text_of(*type, bytes, texts_) : "");
  }
}

void Hdf5Columns::count(const Page& rows, Counts& counts) const {
  for_each_cell(rows, [&](std::size_t column, auto /*type*/, std::string_view cell) {
    counts[column] += cell.size();
    if (column == 0) ++counts.back();
  });
}

void Hdf5Columns::examine(const Page& rows, Counts& counts) {
  for_each_cell(rows, [&](std::size_t column, std::optional<CellType> tag, std::string_view cell) {
    misfits_[column] |= misfits(tag, cell);
    widths_[column] = std::max<std::uint64_t>(widths_[column], cell.size());
    counts[column] += cell.size();
    if (column == 0) ++counts.back();
  });
}

// Text is padded to one width, which any HDF5 tool reads, unless that would multiply the file's size.
Hdf5Columns::Counts Hdf5Columns::choose_types(World& world, Counts own) {
  Counts totals = std::move(own);
  world.all_reduce(totals, World::Op::kSum);
  world.all_reduce(misfits_, World::Op::kOr);
  world.all_reduce(widths_, World::Op::kMax);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::uint64_t most_padded = (8 * totals[i]) + (64 * totals.back()) + (16 * kMiB);
    columns_[i].type = type_of(misfits_[i], widths_[i]);
    columns_[i].is_packed =
        (misfits_[i] & kNotPadded) != 0 || Uint128{widths_[i]} * totals.back() > most_padded;
  }
  return totals;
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
}

void Hdf5Columns::write(ArrayFile& file, const Page& rows, Counts& before) {
  for (Column& column : columns_) column.cells.clear();
  for_each_cell(rows, [&](std::size_t column, auto /*type*/, std::string_view cell) {
    columns_[column].cells.push_back(cell);
  });
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].is_packed) {
      write_packed(file, columns_[i], before.back(), before[i]);
    } else {
      write_fixed(file, columns_[i], before.back());
    }
  }
  before.back() += columns_[0].cells.size();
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

void Hdf5Columns::write_fixed(ArrayFile& file, const Column& column, std::uint64_t row) {
  const Hdf5Type type = column.type;
  const std::size_t most = divide_up(kMiB, type.bytes);
  for (std::span<const std::string_view> rest = column.cells; !rest.empty();) {
    const std::size_t count = std::min(most, rest.size());
    std::string bytes(count * type.bytes, '\0');
    for (std::size_t i = 0; i < count; ++i) {
      char* const out = &bytes[i * type.bytes];
      if (type.kind == Hdf5Type::Kind::kSigned) store(out, to_integer<std::int64_t>(rest[i]).value_or(0));
      if (type.kind == Hdf5Type::Kind::kUnsigned) store(out, to_integer<std::uint64_t>(rest[i]).value_or(0));
      if (type.kind == Hdf5Type::Kind::kFloat) store(out, to_double(rest[i]));
      if (type.kind == Hdf5Type::Kind::kText) copy_bytes(out, rest[i]);
    }
    file.write(column.array, row, bytes);
    row += count;
    rest = rest.subspan(count);
  }
}

}  // namespace rankfold

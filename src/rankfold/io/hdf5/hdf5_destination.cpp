// Writes a table as HDF5, in the layout that hdf5_table.h describes. The columns' types and lengths are known
// only after the last row, so the rows wait in a spool.
#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "rankfold/comm/sequencer.h"
#include "rankfold/io/destination.h"
#include "rankfold/io/hdf5/array_file.h"
#include "rankfold/io/hdf5/hdf5_table.h"
#include "rankfold/io/pending_file.h"
#include "rankfold/io/row_writer.h"
#include "rankfold/text/ascii.h"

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
std::uint64_t misfits(char tag, std::string_view cell) {
  constexpr std::size_t kExactDigits = 15;
  if (tag == RowWriter::kTextTag)
    return kNotSigned | kNotUnsigned | kNotFloat |
           (cell.find('\0') != std::string_view::npos ? kNotPadded : 0U);
  if (tag == RowWriter::kRealTag || cell.empty()) return kNotSigned | kNotUnsigned;
  const bool is_signed = to_integer<std::int64_t>(cell).has_value();
  const bool is_float =
      (is_signed && cell.size() <= kExactDigits) || fmt::format("{}", to_double(cell)) == cell;
  return (is_signed ? 0U : kNotSigned) | (to_integer<std::uint64_t>(cell) ? 0U : kNotUnsigned) |
         (is_float ? 0U : kNotFloat);
}

class Hdf5Destination final : public Destination {
 public:
  Hdf5Destination(World& world, PagePool& pool, const std::string& path,
                  const std::vector<std::string>& names)
      : world_(world),
        pool_(pool),
        names_(names),
        pending_(world, path),
        pages_(pool),
        misfits_(names.size()),
        widths_(names.size()) {
    open_.counts.resize(names.size() + 1);
  }

  void append(Page page) override {
    if (page.empty()) return;
    for_each_cell(page, [&](std::size_t column, char tag, std::string_view cell) {
      misfits_[column] |= misfits(tag, cell);
      widths_[column] = std::max<std::uint64_t>(widths_[column], cell.size());
      open_.counts[column] += cell.size();
      if (column == 0) ++open_.counts.back();
    });
    pages_.push(std::move(page));
    ++open_.pages;
    world_.poll();
  }

  void end_segment(Segment segment) override {
    open_.segment = segment;
    stretches_.push_back(
        std::exchange(open_, {.segment = {}, .counts = std::vector<std::uint64_t>(names_.size() + 1)}));
  }

  void commit() override {
    std::vector<std::uint64_t> totals(names_.size() + 1);
    for (const Stretch& stretch : stretches_)
      std::ranges::transform(totals, stretch.counts, totals.begin(), std::plus());
    world_.all_reduce(totals, World::Op::kSum);
    world_.all_reduce(misfits_, World::Op::kOr);
    world_.all_reduce(widths_, World::Op::kMax);
    place(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_packed(i, totals)) place(i);
    }

    ArrayFile file(world_, pool_, pending_.file(), pending_.hidden_path(), ArrayFile::Scope::kAllRanks);
    add_columns(file, totals);
    for (Stretch& stretch : stretches_) {
      for (std::size_t page = 0; page < stretch.pages; ++page) write(file, pages_.pop(), stretch.counts);
    }
    file.close();
    pending_.commit();
  }

  void replay(Destination& /*next*/, const std::function<Page(Page)>& /*change*/) override {
    throw std::logic_error("HDF5 output is never requoted");
  }

 private:
  struct Stretch {
    Segment segment;
    std::size_t pages = 0;
    // The bytes of each column, then the rows. place() turns a count into a position.
    std::vector<std::uint64_t> counts;
  };
  struct Column {
    std::size_t values;                  // The number of an array in the file.
    std::optional<std::size_t> offsets;  // Likewise, for packed text.
    Hdf5Type type;
    std::vector<std::string_view> cells;  // Of the page being written.
  };

  template <class F>
  void for_each_cell(const Page& page, F&& f) const {
    std::string_view rest = page.bytes();
    for (std::size_t column = 0; !rest.empty(); column = column + 1 == names_.size() ? 0 : column + 1) {
      const char tag = rest[0];
      f(column, tag, RowWriter::take_tagged_cell(rest));
    }
  }

  Hdf5Type type_of(std::size_t column) const {
    const std::uint64_t misfits = misfits_[column];
    if (widths_[column] == 0) return Hdf5Type::text(1);
    if ((misfits & kNotSigned) == 0) return Hdf5Type::of<std::int64_t>();
    if ((misfits & kNotUnsigned) == 0) return Hdf5Type::of<std::uint64_t>();
    return (misfits & kNotFloat) == 0 ? Hdf5Type::of<double>() : Hdf5Type::text(widths_[column]);
  }

  // Text is padded to one width, which any HDF5 tool reads, unless that would multiply the file's size.
  bool is_packed(std::size_t column, const std::vector<std::uint64_t>& totals) const {
    const std::uint64_t limit = (8 * totals[column]) + (64 * totals.back()) + (16 * kMiB);
    return (misfits_[column] & kNotPadded) != 0 || Uint128{widths_[column]} * totals.back() > limit;
  }

  void place(std::size_t count) {
    Sequencer positions(world_, pool_, 0, 0, std::plus{});
    for (const Stretch& stretch : stretches_) positions.submit(stretch.segment, stretch.counts[count]);
    for (Stretch& stretch : stretches_) {
      world_.wait_until([&] { return positions.is_known(stretch.segment); });
      stretch.counts[count] = positions.take(stretch.segment);
    }
    positions.close();
  }

  // The first offset of packed text is 0, which the file holds wherever nothing is written.
  void add_columns(ArrayFile& file, const std::vector<std::uint64_t>& totals) {
    std::vector<ArrayFile::Shape> shapes;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::string name = hdf5_column_name(names_[i]);
      Column& column = columns_.emplace_back(Column{shapes.size(), std::nullopt, type_of(i), {}});
      if (is_packed(i, totals)) {
        column.offsets = column.values + 1;
        shapes.push_back({name + "/bytes", Hdf5Type::of<char>(), totals[i]});
        shapes.push_back({name + "/offsets", Hdf5Type::of<std::uint64_t>(), totals.back() + 1});
      } else {
        shapes.push_back({name, column.type, totals.back()});
      }
    }
    file.add(shapes);
  }

  void write(ArrayFile& file, const Page& page, std::vector<std::uint64_t>& positions) {
    for (Column& column : columns_) column.cells.clear();
    for_each_cell(page, [&](std::size_t column, char, std::string_view cell) {
      columns_[column].cells.push_back(cell);
    });
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].offsets) {
        write_packed(file, columns_[i], positions.back(), positions[i]);
      } else {
        write_fixed(file, columns_[i], positions.back());
      }
    }
    positions.back() += columns_[0].cells.size();
    world_.poll();
  }

  static void write_packed(ArrayFile& file, const Column& column, std::uint64_t row, std::uint64_t& offset) {
    std::string bytes;
    std::vector<std::uint64_t> ends;
    for (const std::string_view cell : column.cells) ends.push_back(offset + bytes.append(cell).size());
    file.write(column.values, offset, bytes);
    file.write(*column.offsets, row + 1, std::span(ends));
    offset += bytes.size();
  }

  static void write_fixed(ArrayFile& file, const Column& column, std::uint64_t row) {
    const Hdf5Type type = column.type;
    const std::size_t most = divide_up(kMiB, type.bytes);
    for (std::span<const std::string_view> rest = column.cells; !rest.empty();) {
      const std::size_t count = std::min(most, rest.size());
      std::string bytes(count * type.bytes, '\0');
      for (std::size_t i = 0; i < count; ++i) {
        char* const out = &bytes[i * type.bytes];
        if (type.kind == Hdf5Type::Kind::kSigned) store(out, to_integer<std::int64_t>(rest[i]).value_or(0));
        if (type.kind == Hdf5Type::Kind::kUnsigned)
          store(out, to_integer<std::uint64_t>(rest[i]).value_or(0));
        if (type.kind == Hdf5Type::Kind::kFloat) store(out, to_double(rest[i]));
        if (type.kind == Hdf5Type::Kind::kText) copy_bytes(out, rest[i]);
      }
      file.write(column.values, row, bytes);
      row += count;
      rest = rest.subspan(count);
    }
  }

  World& world_;
  PagePool& pool_;
  std::vector<std::string> names_;
  PendingFile pending_;
  Spool pages_;
  std::vector<std::uint64_t> misfits_;
  std::vector<std::uint64_t> widths_;
  Stretch open_;
  std::vector<Stretch> stretches_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<Destination> hdf5_destination(World& world, PagePool& pool, const std::string& path,
                                              const std::vector<std::string>& columns) {
  return std::make_unique<Hdf5Destination>(world, pool, path, columns);
}

}  // namespace rankfold

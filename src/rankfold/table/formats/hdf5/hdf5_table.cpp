#include "rankfold/table/formats/hdf5/hdf5_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kEscapes = {
    {{"%", "%25"}, {"/", "%2F"}, {".", "%2E"}}};

std::string column_name_of(std::string_view stored) {
  std::string name;
  while (!stored.empty()) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& entry) { return stored.starts_with(entry.second); });
    name += escape == kEscapes.end() ? stored.substr(0, 1) : escape->first;
    stored.remove_prefix(escape == kEscapes.end() ? 1 : escape->second.size());
  }
  return name;
}

// NaN, which is how such files leave a number out, is an empty cell.
template <class T>
void read_numbers(const Hdf5Dataset& dataset, std::uint64_t first, std::size_t count, std::string& text,
                  std::vector<std::uint64_t>& ends) {
  std::vector<T> values(count);
  dataset.read(first, std::span(values));
  for (const T value : values) {
    if (!std::isnan(value)) fmt::format_to(std::back_inserter(text), "{}", value);
    ends.push_back(text.size());
  }
}

}  // namespace

std::string hdf5_column_name(std::string_view column) {
  if (column == ".") return "%2E";
  std::string name;
  for (; !column.empty(); column.remove_prefix(1)) {
    const auto starts = [&](const auto& entry) { return column.starts_with(entry.second); };
    if (column[0] == '/' || std::ranges::any_of(kEscapes, starts)) {
      name += column[0] == '/' ? "%2F" : "%25";
    } else {
      name += column[0];
    }
  }
  return name;
}

std::unique_ptr<TableFile> open_hdf5_table(const std::string& path, const TableOptions& /*options*/) {
  return std::make_unique<Hdf5Table>(path);
}

Hdf5Table::Hdf5Table(const std::string& path) : path_(path), file_(Hdf5File::open(path)) {
  layout_.format = TableFormat::kHdf5;
  const auto is_packed_text = [&](const std::string& name) {
    return file_.is_group(name) && file_.children(name).size() == 2 && file_.has(name + "/bytes") &&
           file_.has(name + "/offsets");
  };
  constexpr int kDeepest = 8;
  std::string group = "/";
  std::vector<std::string> names = file_.children(group);
  for (int depth = 0; depth < kDeepest && names.size() == 1 && file_.is_group(group + names[0]) &&
                      !is_packed_text(group + names[0]);
       ++depth) {
    group += names[0] + '/';
    names = file_.children(group);
  }
  std::erase_if(names, [&](const std::string& name) { return !file_.holds_values(group + name); });
  for (const std::string& name : names) {
    const std::string object = group + name;
    if (is_packed_text(object)) {
      add_column(column_name_of(name),
                 {file_.dataset(object + "/bytes"), file_.dataset(object + "/offsets")});
    } else if (file_.is_group(object)) {
      throw Error(fmt::format(
          "{}: is not one table: {} is a group. Copy the table to a file of its own, with h5copy.", path,
          excerpt(object)));
    } else if (const Hdf5Dataset dataset = file_.dataset(object);
               names.size() == 1 && !dataset.members().empty()) {
      for (const auto& [member, values] : dataset.members()) add_column(member, {values, std::nullopt});
    } else {
      add_column(column_name_of(name), {dataset, std::nullopt});
    }
  }
}

void Hdf5Table::add_column(const std::string& name, Column column) {
  const std::uint64_t rows =
      column.offsets ? std::max<std::uint64_t>(column.offsets->size(), 1) - 1 : column.values.size();
  if (!columns_.empty() && rows != rows_) {
    throw Error(
        fmt::format("{}: is not one table: {} has {} values and {} has {}. Give it columns of one length.",
                    path_, excerpt(layout_.names[0]), rows_, excerpt(name), rows));
  }
  rows_ = rows;
  layout_.names.push_back(name);
  columns_.push_back(std::move(column));
}

std::uint64_t Hdf5Table::bytes_per_row() const {
  constexpr std::uint64_t kUnknownText = 256;
  constexpr std::uint64_t kOverhead = 16;
  std::uint64_t bytes = 1;
  for (const Column& column : columns_) {
    const std::uint64_t width = column.offsets ? column.values.size() / std::max<std::uint64_t>(rows_, 1)
                                               : column.values.type().bytes;
    bytes += kOverhead + (width == 0 && !column.offsets ? kUnknownText : width);
  }
  return bytes;
}

void Hdf5Table::read(std::size_t field, std::size_t count, Cells& cells) const {
  const auto& [values, offsets] = columns_[field];
  const auto [kind, bytes] = values.type();
  cells.ends = {0};
  if (offsets) {
    cells.ends.resize(count + 1);
    offsets->read(first_, std::span(cells.ends));
    if (!std::ranges::is_sorted(cells.ends) || cells.ends.back() > values.size()) {
      throw Error(fmt::format("{}: the offsets of column {} are damaged. Write the file again.", path_,
                              excerpt(layout_.names[field])));
    }
    const std::uint64_t start = cells.ends[0];
    for (std::uint64_t& end : cells.ends) end -= start;
    cells.text.resize(cells.ends.back());
    values.read(start, std::span(cells.text));
  } else if (kind == Hdf5Type::Kind::kText) {
    for (const std::string& value : values.read_text(first_, count))
      cells.ends.push_back(cells.text.append(value).size());
  } else if (kind == Hdf5Type::Kind::kSigned) {
    read_numbers<std::int64_t>(values, first_, count, cells.text, cells.ends);
  } else if (kind == Hdf5Type::Kind::kUnsigned) {
    read_numbers<std::uint64_t>(values, first_, count, cells.text, cells.ends);
  } else if (kind == Hdf5Type::Kind::kFloat) {
    (bytes > sizeof(float) ? read_numbers<double> : read_numbers<float>)(values, first_, count, cells.text,
                                                                         cells.ends);
  } else {
    throw Error(fmt::format("{}: column {} holds neither numbers nor text. Leave it out with --columns.",
                            path_, excerpt(layout_.names[field])));
  }
}

void Hdf5Table::scan(std::uint64_t first, std::size_t count, bool whole_records, TableScanner& scanner) {
  first_ = first;
  std::vector<Cells> cells(columns_.size());
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    if (!whole_records && std::ranges::count(scanner.sources(), field, &CellSource::field) == 0) continue;
    read(field, count, cells[field]);
    fields.push_back(field);
  }
  // A record is its cells, each followed by a zero byte.
  records_.clear();
  record_starts_.clear();
  const auto size_of = [&](std::size_t field, std::size_t row) {
    return cells[field].ends[row + 1] - cells[field].ends[row];
  };
  for (std::size_t row = 0; row < count; ++row) {
    record_starts_.push_back(records_.size());
    for (const std::size_t field : fields)
      records_.append(cells[field].text, cells[field].ends[row], size_of(field, row)).push_back('\0');
    if (fields.empty()) records_.push_back('\0');
  }
  record_starts_.push_back(records_.size());
  records_.append(kParserPadding, '\0');

  const bool valid = find_invalid_utf8(records_) == std::string_view::npos;
  RowBatch& batch = scanner.batch();
  std::vector<std::string_view> views(columns_.size());
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view record(&records_[record_starts_[row]],
                                  record_starts_[row + 1] - record_starts_[row] - 1);
    if (!valid && find_invalid_utf8(record) != std::string_view::npos) {
      batch.reject(record, BadRecord("the text is not UTF-8", "Store it as UTF-8"));
      continue;
    }
    const char* next = record.data();
    for (const std::size_t field : fields) {
      views[field] = {next, size_of(field, row)};
      next += views[field].size() + 1;
    }
    for (const CellSource& source : scanner.sources())
      batch.cells(batch.size())[source.slot] = views[source.field];
    batch.commit(record);
  }
  batch.flush();
}

std::uint64_t Hdf5Table::row_of(const char* record) const {
  const auto found =
      std::ranges::lower_bound(record_starts_, static_cast<std::size_t>(record - records_.data()));
  return first_ + static_cast<std::uint64_t>(found - record_starts_.begin());
}

}  // namespace rankfold

#include "rankfold/graph/edge_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rankfold/base/error.h"
#include "rankfold/base/file.h"
#include "rankfold/graph/banner.h"
#include "rankfold/graph/build/integer_ids.h"
#include "rankfold/io/compression.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/scan.h"

namespace rankfold {
namespace {

using Names = std::vector<std::string>;

constexpr std::array kSourceNames{"source", "from", "src"};
constexpr std::array kTargetNames{"target", "to", "dst"};

// The rows of a head, without its blank lines and comments.
class RowCursor {
 public:
  explicit RowCursor(const TableHead& head) : head_(head) {}

  // False at the end of the head's whole lines.
  bool next() {
    while (end_ < head_.text.size()) {
      const std::size_t stop = std::min(head_.text.find_first_of("\r\n", end_), head_.text.size());
      if (!head_.whole && stop + 1 >= head_.text.size()) return false;
      row_ = head_.text.substr(end_, stop - end_);
      start_ = end_;
      end_ = stop == head_.text.size() ? stop : stop + scan::break_length(head_.text, stop);
      ++line_;
      if (!trim(row_).empty() && !is_comment(trim(row_))) return true;
    }
    return false;
  }

  std::string_view row() const { return row_; }
  std::size_t start() const { return start_; }
  std::size_t end() const { return end_; }
  std::size_t line() const { return line_; }

 private:
  TableHead head_;
  std::string_view row_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t line_ = 0;
};

Names fields_of(std::string_view row, const Separator& separator) {
  std::vector<std::string_view> fields;
  separator.split(row, fields);
  return {fields.begin(), fields.end()};
}

Names numbered(std::size_t count) {
  Names names;
  for (std::size_t column = 1; column <= count; ++column) names.push_back(std::to_string(column));
  return names;
}

std::optional<std::size_t> find_named(const Names& names, std::string_view name) {
  const std::vector<std::size_t> found = find_column(names, name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

// The column that the user names, or else one with a usual name. A number is a position, and no name.
std::optional<std::size_t> find_end(const Names& names, const std::string& given,
                                    std::span<const char* const> usual) {
  if (!given.empty()) return is_integer_id(given) ? std::nullopt : find_named(names, given);
  for (const char* const name : usual) {
    if (const auto column = find_named(names, name)) return column;
  }
  return std::nullopt;
}

bool starts_with_numbers(const Names& row) {
  return row.size() >= 2 && plain_number(row[0]) && plain_number(row[1]);
}

TableOptions table_options(const EdgeOptions& options) {
  TableOptions table;
  table.delimiter = options.delimiter;
  table.decimal_mark = options.decimal_mark;
  table.totals = TableOptions::Totals::kKeep;
  if (options.format == GraphFormat::kCsv) table.format = TableFormat::kCsv;
  if (options.format == GraphFormat::kTsv) table.format = TableFormat::kTsv;
  if (options.format == GraphFormat::kJsonl) table.format = TableFormat::kJsonl;
  if (options.format == GraphFormat::kHdf5) table.format = TableFormat::kHdf5;
  return table;
}

// Nothing for the lists that are read line by line.
std::optional<TableFormat> table_format(std::string_view path, const EdgeOptions& options) {
  if (options.format) return table_options(options).format;
  return named_format(path, {});
}

class Detector {
 public:
  Detector(const TableHead& head, const EdgeOptions& options) : head_(head), options_(options), rows_(head) {
    layout_.undirected = options.undirected;
  }

  std::optional<EdgeLayout> run() {
    banner_ = read_banner(head_.path, head_.text.substr(0, head_.text.find_first_of("\r\n")));
    if (banner_ && banner_->undirected) layout_.undirected = true;
    const bool is_matrix = banner_ && banner_->kind == Banner::Kind::kMatrixMarket;
    const bool named_matrix = options_.format ? options_.format == GraphFormat::kMatrixMarket
                                              : has_ending(without_compression(head_.path), ".mtx");
    if (named_matrix && !is_matrix) {
      fail(
          "the %%MatrixMarket line is missing. Add it, or pass --format edges if the file is a plain edge "
          "list.");
    }
    if (!rows_.next()) {
      if (head_.whole && is_matrix) fail("the matrix's size is missing. Fetch the file again.");
      return head_.whole ? std::optional(layout_) : std::nullopt;
    }
    if (rows_.row().find('\0') != std::string_view::npos) {
      fail("this is not UTF-8 text. Name the file's encoding, as in --encoding utf-16.");
    }
    if (is_matrix) return matrix();
    if (options_.format == GraphFormat::kAdjacency) return adjacency();

    const std::optional<TableFormat> format = table_format(head_.path, options_);
    layout_.separator = options_.delimiter ? Separator(*options_.delimiter) : Separator::of_row(rows_.row());
    const bool is_quoted = rows_.row().starts_with('"');
    // A first row without a tab is a title if there are tabs below it.
    const bool has_title =
        layout_.separator.mark() != '\t' && head_.text.find('\t', rows_.start()) != std::string_view::npos;
    const bool is_plain_tsv = format == TableFormat::kTsv && !is_quoted && !has_title;
    if (format ? !is_plain_tsv : is_quoted) return table(format);
    return edges(format.has_value());
  }

  EdgeLayout of_table(const TableLayout& table, bool has_header) {
    layout_.kind = table.names.empty() ? EdgeLayout::Kind::kEmpty : EdgeLayout::Kind::kTable;
    layout_.table = table;
    layout_.names = table.names;
    layout_.has_header = has_header;
    layout_.data_start = table.data_start;
    if (!table.names.empty()) choose_columns();
    return layout_;
  }

 private:
  [[noreturn]] void fail(std::string_view message) const {
    throw Error(fmt::format("{}:{}: {}", head_.path, std::max<std::size_t>(rows_.line(), 1), message));
  }

  EdgeLayout matrix() {
    const Names size = fields_of(rows_.row(), Separator());
    if (size.size() != 3 || !std::ranges::all_of(size, [](const auto& n) {
          return n.size() < 19 && is_integer_id(plain_index(n));
        })) {
      fail("expected the matrix's rows, columns and entries. Fix the line.");
    }
    if (size[0] != size[1])
      fail("the matrix is not square, so its rows and columns are not the same pages. Give a square one.");
    layout_.kind = EdgeLayout::Kind::kEdges;
    layout_.matrix = {std::stoull(size[0]), std::stoull(size[2]), banner_->undirected};
    layout_.data_start = rows_.end();
    layout_.names = numbered(banner_->weighted ? 3 : 2);
    choose_columns();
    return layout_;
  }

  EdgeLayout adjacency() {
    if (!options_.weight.empty()) throw UsageError("an adjacency list has no weights. Leave out --weight.");
    layout_.kind = EdgeLayout::Kind::kAdjacency;
    layout_.separator =
        options_.delimiter ? Separator(*options_.delimiter) : Separator::of_adjacency_row(rows_.row());
    // A first page without links shows no separator.
    for (RowCursor row = rows_;
         !options_.delimiter && fields_of(row.row(), layout_.separator).size() < 2 && row.next();) {
      layout_.separator = Separator::of_adjacency_row(row.row());
    }
    layout_.has_header = options_.header.value_or(false);
    layout_.data_start = layout_.has_header ? rows_.end() : rows_.start();
    return layout_;
  }

  EdgeLayout edges(bool is_tsv) {
    const Names first = fields_of(rows_.row(), layout_.separator);
    layout_.kind = EdgeLayout::Kind::kEdges;
    layout_.has_header = is_header(first, is_tsv || only_numbers_follow());
    layout_.data_start = layout_.has_header ? rows_.end() : rows_.start();
    layout_.names = layout_.has_header ? first : numbered(std::max<std::size_t>(first.size(), 2));
    choose_columns();
    return layout_;
  }

  std::optional<EdgeLayout> table(std::optional<TableFormat> format) {
    TableOptions options = table_options(options_);
    options.format = format.value_or(TableFormat::kCsv);
    if (!format && rows_.row().find("\" \"") != std::string_view::npos)
      options.delimiter = options.delimiter.value_or(' ');
    options.skip_lines = rows_.line() - 1;
    options.no_header = options_.header == false;
    std::optional<TableLayout> table = detect_layout(head_, options);
    if (table && !table->names.empty() && !options.no_header && format != TableFormat::kJsonl &&
        !is_header(table->names, true)) {
      options.no_header = true;
      table = detect_layout(head_, options);
    }
    if (!table) return std::nullopt;
    return of_table(*table, !options.no_header);
  }

  // Text above many rows of numbers is likelier a header than a link.
  bool only_numbers_follow() const {
    constexpr int kFewest = 10;
    constexpr int kMost = 100;
    int count = 0;
    for (RowCursor row = rows_; count < kMost && row.next(); ++count) {
      if (!starts_with_numbers(fields_of(row.row(), layout_.separator))) return false;
    }
    const Names first = fields_of(rows_.row(), layout_.separator);
    return count >= kFewest && first.size() >= 2 && !plain_number(first[0]) && !plain_number(first[1]);
  }

  bool is_header(const Names& row, bool usually_has_one) const {
    if (options_.header) return *options_.header;
    const bool source = find_end(row, options_.source, kSourceNames).has_value();
    const bool target = find_end(row, options_.target, kTargetNames).has_value();
    if ((source && target) || (source && !options_.source.empty()) || (target && !options_.target.empty()))
      return true;
    if (!usually_has_one || starts_with_numbers(row)) return false;
    // The list of columns says more than the question below.
    if (!options_.source.empty() && !is_integer_id(options_.source)) return true;
    fail(fmt::format(
        "{} may be a header or a link. Pass --header or --no-header, or name the columns source and target.",
        excerpt(rows_.row())));
  }

  std::size_t column(const std::string& given) const {
    if (const auto found = find_named(layout_.names, given)) return *found;
    if (const std::uint64_t number = small_integer(given); number >= 1 && number <= layout_.names.size())
      return number - 1;
    throw_no_column(head_.path, given, layout_.names);
  }

  void choose_columns() {
    layout_.decimal_mark = options_.decimal_mark;
    const Names& names = layout_.names;
    if (names.size() < 2)
      fail("a link needs two columns, and there is one. Name the separator with --delimiter.");
    const auto source = options_.source.empty() ? find_end(names, {}, kSourceNames) : column(options_.source);
    const auto target = options_.target.empty() ? find_end(names, {}, kTargetNames) : column(options_.target);
    layout_.source = source.value_or(target == 0 ? 1 : 0);
    layout_.target = target.value_or(layout_.source == 1 ? 0 : 1);
    if (layout_.source == layout_.target)
      throw UsageError("--source and --target are the same column. Name two.");
    const bool has_no_order = layout_.kind == EdgeLayout::Kind::kTable &&
                              layout_.table.format != TableFormat::kCsv &&
                              layout_.table.format != TableFormat::kTsv;
    if (has_no_order && !source) throw_no_column(head_.path, "source", names);
    if (has_no_order && !target) throw_no_column(head_.path, "target", names);
    choose_weight();
  }

  void choose_weight() {
    layout_.ignores_extra_fields = options_.unweighted && !layout_.has_header;
    if (options_.unweighted) return;
    if (!options_.weight.empty()) {
      layout_.weight = column(options_.weight);
    } else if (layout_.has_header) {
      layout_.weight = find_named(layout_.names, "weight");
    } else if (layout_.names.size() > 2 && banner_) {
      if (banner_->weighted) layout_.weight = 2;
    } else if (layout_.names.size() > 2) {
      fail(fmt::format(
          "the rows have {} fields. Pass --weight 3 if the third is a weight, --unweighted to ignore it, or "
          "--format adjacency if each row is a page and its targets.",
          layout_.names.size()));
    }
  }

  TableHead head_;
  const EdgeOptions& options_;
  RowCursor rows_;
  std::optional<Banner> banner_;
  EdgeLayout layout_;
};

}  // namespace

std::optional<EdgeLayout> detect_edge_layout(const TableHead& head, const EdgeOptions& options) {
  return Detector(head, options).run();
}

bool is_hdf5_edge_list(std::string_view path, const EdgeOptions& options) {
  return table_format(path, options) == TableFormat::kHdf5;
}

EdgeLayout edge_layout_of(std::string_view path, const TableLayout& table, const EdgeOptions& options) {
  return Detector({.path = path, .text = {}}, options).of_table(table, true);
}

}  // namespace rankfold

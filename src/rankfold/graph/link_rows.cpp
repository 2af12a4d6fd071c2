#include "rankfold/graph/link_rows.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "rankfold/table/columns.h"
#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

constexpr const char* kWithoutWeights = "Fix the line, pass --unweighted to ignore all weights";

std::optional<std::size_t> find_named(const TableLayout& layout, std::string_view name) {
  return find_usual_column(layout.names, std::array{name});
}

// By its name, or by its number from 1.
std::size_t given_column(std::string_view table, const TableLayout& layout, const std::string& given) {
  const std::uint64_t number = small_integer(given);
  if (const auto found = find_named(layout, given)) return *found;
  if (number >= 1 && number <= layout.names.size()) return number - 1;
  throw_no_column(table, given, layout.names);
}

std::pair<std::size_t, std::size_t> choose_ends(std::string_view table, const TableLayout& layout,
                                                const EdgeOptions& options) {
  if (layout.names.size() < 2) {
    throw Error(fmt::format(
        "{}: a link needs two columns, and there is one. Name the separator with --delimiter.", table));
  }
  const auto source = options.source.empty() ? find_usual_column(layout.names, kSourceNames)
                                             : given_column(table, layout, options.source);
  const auto target = options.target.empty() ? find_usual_column(layout.names, kTargetNames)
                                             : given_column(table, layout, options.target);
  const bool has_order = layout.edges || layout.format == TableFormat::kDataset;
  if (!has_order && !source) throw_no_column(table, "source", layout.names);
  if (!has_order && !target) throw_no_column(table, "target", layout.names);
  const std::size_t first = layout.has_row_names && layout.names.size() > 2 ? 1 : 0;
  const std::size_t from = source.value_or(target == first ? first + 1 : first);
  const std::size_t to = target.value_or(from == first + 1 ? first : first + 1);
  if (from == to) throw UsageError("--source and --target are the same column. Name two.");
  return {from, to};
}

std::optional<std::size_t> choose_weight(std::string_view table, const TableLayout& layout,
                                         const EdgeOptions& options, std::size_t own_columns) {
  if (options.unweighted) return std::nullopt;
  if (!options.weight.empty()) {
    if (layout.format == TableFormat::kAdjacency)
      throw UsageError("an adjacency list has no weights. Leave out --weight.");
    return given_column(table, layout, options.weight);
  }
  if (layout.names.size() <= 2) return std::nullopt;
  const std::optional<std::size_t> named = find_named(layout, "weight");
  if (named >= own_columns || !layout.edges || layout.has_header || layout.names[2] != "3") return named;
  if (layout.edges->is_weighted)
    return *layout.edges->is_weighted ? std::optional<std::size_t>(2) : std::nullopt;
  throw Error(
      fmt::format("{}:{}: the rows have {} fields. Pass --weight 3 if the third is a weight, --unweighted to "
                  "ignore it, or --format adjacency if each row is a page and its targets.",
                  table, layout.edges->first_line, own_columns));
}

// The id's value if it is a small integer, and otherwise a number too large for one.
std::uint64_t integer_in(CellType type, std::string_view cell) {
  if (type == CellType::kText) {
    if (cell.empty() || !is_digit(cell[0])) return kNotSmallInteger;
    return small_integer_of_cell(cell);
  }
  const bool is_int64 = type == CellType::kInteger && cell.size() == sizeof(std::int64_t);
  return is_int64 ? load<std::uint64_t>(cell.data()) : kNotSmallInteger;
}

}  // namespace

double read_weight(std::string_view text, NumberStyle style, std::string_view noun, const char* remedy) {
  double weight = style.mark == '.' && !style.doubted ? plain_weight(text) : -1;
  if (weight >= 0) return weight;
  Decimal number;
  const NumberStatus status = read_number(text, style, number);
  if (status == NumberStatus::kEmpty) throw BadRecord(fmt::format("the {} is missing", noun), remedy);
  if (status == NumberStatus::kNotANumber)
    throw BadRecord(fmt::format("the {} {} is not a number", noun, excerpt(text)), remedy);
  if (status != NumberStatus::kNumber) throw_bad_number(status, text, noun);
  weight = number.to_double();
  if (weight < 0 || !std::isfinite(weight)) {
    throw BadRecord(
        fmt::format("the {} {} is {}", noun, excerpt(text), weight < 0 ? "negative" : "too large"), remedy);
  }
  return weight;
}

LinkRows::LinkRows(std::string_view name, TableLayout layout, const EdgeOptions& options,
                   std::span<const std::string> computed) {
  const std::size_t own_columns = layout.names.size();
  for (const std::string& column : computed) {
    if (find_column(layout.names, column).empty()) layout.names.push_back(column);
  }
  const auto [source, target] = choose_ends(name, layout, options);
  const std::optional<std::size_t> weight = choose_weight(name, layout, options, own_columns);
  columns_ = {layout.names[source], layout.names[target]};
  if (weight) columns_.push_back(layout.names[*weight]);
  is_weighted_ = weight.has_value();
  if (options.undirected || (!options.directed && layout.edges && layout.edges->is_undirected))
    ways_ = Ways::kBoth;
  has_lone_vertices_ = layout.format == TableFormat::kAdjacency;
  may_have_header_ = layout.edges && !layout.has_header && !layout.edges->is_weighted;
  is_target_first_ = target < source;
  has_only_link_columns_ =
      source + target == 1 && weight.value_or(2) == 2 && layout.names.size() == columns_.size();

  const std::optional<std::size_t> type = find_named(layout, "type");
  has_direction_ = type && type != source && type != target && ways_ == Ways::kOne && !options.directed;
  if (has_direction_) columns_.push_back(layout.names[*type]);
}

// Valid until the next call for that column.
std::string_view LinkRows::cell_text(const Row& row, std::size_t column) {
  const CellType type = row.shape().types[column];
  if (type == CellType::kText) return trim(row[column]);
  scratch_.flush();
  return texts_.at(column) = text_of(type, row[column], scratch_);
}

double LinkRows::weight_of(const Row& row) {
  const CellType type = row.shape().types[2];
  const std::string_view cell = row[2];
  if ((type == CellType::kInteger || type == CellType::kDouble) && cell.size() == sizeof(double)) {
    const double weight = type == CellType::kDouble ? load<double>(cell.data())
                                                    : static_cast<double>(load<std::int64_t>(cell.data()));
    if (weight >= 0 && std::isfinite(weight)) return weight;
  }
  const std::string_view text = cell_text(row, 2);
  const bool may_be_name = may_have_header_ && !text.empty() && text[0] > '9';
  return read_weight(
      text, type == CellType::kText ? row.shape().values[2].numbers : NumberStyle{.stated = true}, "weight",
      may_be_name ? "Pass --header if this line names the columns. Otherwise fix it" : kWithoutWeights);
}

template <bool kCopies>
void LinkRows::add_row(const Row& row, LinkBuffer& links) {
  const std::vector<CellType>& types = row.shape().types;
  const double weight = is_weighted_ ? weight_of(row) : 1;
  const bool says_undirected =
      has_direction_ && equal_ignoring_case(trim(row[columns_.size() - 1]), "undirected");
  links.set_kind(is_weighted_, says_undirected ? Ways::kBoth : ways_);
  if (links.add_integers(integer_in(types[0], row[0]), integer_in(types[1], row[1]), weight)) return;

  const std::string_view source = cell_text(row, 0);
  const std::string_view target = cell_text(row, 1);
  if (source.empty()) throw BadRecord("the source is empty");
  if (target.empty()) {
    if (!has_lone_vertices_) throw BadRecord("the target is empty");
    links.receiver().add_vertex(source);
  } else if (kCopies || types[0] != CellType::kText || types[1] != CellType::kText) {
    links.add_copies(source, target, weight);
  } else {
    links.add_views(source, target, weight);
  }
}

void LinkRows::add(const Row& row, LinkBuffer& links) { add_row<true>(row, links); }

void LinkRows::add(const Rows& rows, LinkBuffer& links) {
  const std::vector<CellType>& types = rows.shape->types;
  const bool are_pairs = columns_.size() == 2 && types[0] == CellType::kText && types[1] == CellType::kText;
  const auto is_bare = [](std::string_view id) {
    return !id.empty() && static_cast<unsigned char>(id.front()) > ' ' &&
           static_cast<unsigned char>(id.back()) > ' ';
  };
  links.set_kind(is_weighted_, ways_);
  const std::string_view* cells = rows.cells;
  for (std::size_t index = 0; index < rows.size; ++index, cells += rows.stride) {
    // The usual row of ids that are text needs none of the questions that add_row() asks.
    if (are_pairs && is_bare(cells[0]) && is_bare(cells[1]) && !is_digit(cells[0][0])) {
      links.add_views(cells[0], cells[1], 1);
      continue;
    }
    try {
      add_row<false>(rows[index], links);
    } catch (const BadRecord& cause) {
      rows.reject(index, cause);
    }
  }
  links.flush();
}

}  // namespace rankfold

// Works out from a file's first lines how it lists links, and what it says of its graph.
#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/columns.h"
#include "rankfold/table/formats/csv/header.h"
#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/table/formats/edges/fields.h"
#include "rankfold/table/formats/edges/other_graphs.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t kSampleLines = 200;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> known) {
  return std::ranges::any_of(known, [&](std::string_view one) { return equal_ignoring_case(word, one); });
}

// The words of a comment, without its marks.
Words words_in_comment(std::string_view line) {
  return words_of(line.substr(std::min(line.find_first_not_of("#%"), line.size())));
}

bool names_both_ends(std::span<const std::string> cells) {
  return find_usual_column(cells, kSourceNames) && find_usual_column(cells, kTargetNames);
}

Convention edge_convention() {
  return {.format = TableFormat::kEdges,
          .separators = "\t ,;",
          .quoted = false,
          .comment_marks = "#%",
          .is_header = names_both_ends};
}

// The comments at the top: KONECT's "% sym unweighted", or SNAP's "# Undirected graph: ...".
EdgeLayout read_statements(const TableHead& head, std::size_t start, const TableOptions& options) {
  EdgeLayout edges;
  bool is_first = true;
  for (const std::string_view whole_line : lines_from(head, start, kSampleLines)) {
    const std::string_view line = trim(whole_line);
    if (line.empty()) continue;
    if (line.find('\0') != std::string_view::npos)
      refuse_line(head, line, "this is not UTF-8 text. Name the file's encoding, as in --encoding utf-16.");
    if (!has_comment_mark(line)) break;
    const Words words = words_in_comment(line);
    if (std::exchange(is_first, false) && line[0] == '%' && words.size() == 2 &&
        is_one_of(words[0], {"sym", "asym", "bip"})) {
      // Other commands can use its rows.
      if (is_one_of(words[0], {"bip"}) && options.unnamed_format == TableFormat::kEdges) {
        refuse_line(head, line,
                    "the graph is bipartite, so one number means different vertices in its two columns. "
                    "Give each side's ids a prefix, and remove this line.");
      }
      edges.is_undirected = is_one_of(words[0], {"sym"});
      // In a dynamic network the third column says whether the link comes or goes.
      edges.is_weighted = !is_one_of(words[1], {"unweighted"});
    } else if (words.size() >= 2 && is_one_of(words[0], {"undirected"}) &&
               is_one_of(words[1].substr(0, 5), {"graph"})) {
      edges.is_undirected = true;
    }
  }
  refuse_other_graphs(head, start, options);
  return edges;
}

// The first lines that are neither blank nor surely comments, split.
struct LinkSample {
  struct Line {
    std::string_view text;
    Words fields;

    bool starts_with_numbers() const {
      return fields.size() >= 2 && plain_number(fields[0]) && plain_number(fields[1]);
    }
  };

  LinkSample(const TableHead& head, const TableLayout& layout, SplitAt split_at = SplitAt::kSeparator) {
    for (const std::string_view text : lines_from(head, layout.data_start, kSampleLines)) {
      Line line{text, {}};
      split_fields(text, layout.dialect, split_at, line.fields);
      if (line.fields.empty() || is_remark(trim(text))) continue;
      if (!layout.comment.empty() && text.starts_with(layout.comment)) continue;
      for (std::string_view& field : line.fields) {
        if (layout.dialect.quoted && field.size() >= 2 && field.starts_with('"') && field.ends_with('"'))
          field = field.substr(1, field.size() - 2);
      }
      (has_comment_mark(trim(text)) ? marked : rows).push_back(std::move(line));
    }
  }

  bool has_numbers_for_ids() const {
    return !rows.empty() && std::ranges::all_of(rows, [](const Line& row) {
      return plain_number(row.fields[0]) && (row.fields.size() < 2 || plain_number(row.fields[1]));
    });
  }
  std::size_t most_fields() const {
    std::size_t most = 0;
    for (const Line& row : rows) most = std::max(most, row.fields.size());
    return most;
  }
  bool has_marked_targets() const {
    return std::ranges::any_of(
        rows, [](const Line& row) { return row.fields.size() > 1 && has_comment_mark(row.fields[1]); });
  }
  // Text above many rows of numbers is likelier a header than a link.
  bool has_text_above_numbers() const {
    constexpr std::size_t kFewest = 10;
    return rows.size() > kFewest && rows[0].fields.size() >= 2 && !plain_number(rows[0].fields[0]) &&
           !plain_number(rows[0].fields[1]) &&
           std::all_of(rows.begin() + 1, rows.end(), std::mem_fn(&Line::starts_with_numbers));
  }

  std::vector<Line> rows;
  std::vector<Line> marked;
};

[[noreturn]] void refuse_first_row(const TableHead& head, std::string_view row) {
  refuse_line(head, row,
              fmt::format("{} may be a header or a link. Pass --header or --no-header, or name the columns "
                          "source and target.",
                          excerpt(row)));
}

bool states_header(const TableOptions& options) {
  return options.header || options.no_header || !options.names.empty();
}

// As any command finds it, but that a row of other text than the usual names is not taken on trust.
std::optional<TableLayout> table_of_links(const TableHead& head, std::size_t start, TableOptions options,
                                          TableFormat format) {
  const Convention convention =
      format == TableFormat::kCsv
          ? Convention{.comment_marks = "#%"}
          : Convention{.format = format, .separators = "\t", .quoted = false, .comment_marks = "#%"};
  std::optional<TableLayout> layout = detect_separated(head, start, options, convention);
  if (!layout || layout->names.size() < 2 || !layout->has_header || states_header(options) ||
      names_both_ends(layout->names)) {
    return layout;
  }
  options.no_header = true;
  layout = detect_separated(head, start, options, convention);
  if (!layout) return layout;
  const LinkSample sample(head, *layout);
  if (!sample.rows.empty() && !sample.rows[0].starts_with_numbers())
    refuse_first_row(head, sample.rows[0].text);
  return layout;
}

// Without a header, the first rows show whether a line such as "#red bob" is a link.
void settle_comments(const TableHead& head, const LinkSample& sample, TableLayout& layout,
                     EdgeLayout& edges) {
  edges.has_numbers_for_ids = sample.has_numbers_for_ids();
  if (layout.dialect.quoted && layout.comment.empty())
    layout.comment = edges.has_numbers_for_ids ? "#" : "# ";
  if (edges.has_numbers_for_ids || sample.has_marked_targets()) return;
  for (const LinkSample::Line& line : sample.marked) {
    if (layout.format != TableFormat::kAdjacency && line.fields.size() != layout.names.size()) continue;
    edges.doubt = fmt::format("{}: took {} for a link. If such lines are comments, pass --comment '{}'.",
                              head.path, excerpt(line.text), trim(line.text)[0]);
    return;
  }
}

// The first line that is neither blank nor a comment, or an empty view at the head's end.
std::string_view first_unmarked_line(const TableHead& head, std::size_t start) {
  for (std::size_t most = 8;; most *= 8) {
    const Words lines = lines_from(head, start, most);
    for (const std::string_view line : lines) {
      if (!trim(line).empty() && !has_comment_mark(trim(line))) return line;
    }
    if (lines.size() < most) return head.text.substr(head.text.size());
  }
}

std::size_t position_after(const TableHead& head, std::string_view line) {
  const auto end = static_cast<std::size_t>(line.data() - head.text.data()) + line.size();
  return end == head.text.size() ? end : end + scan::break_length(head.text, end);
}

}  // namespace

std::optional<std::size_t> find_usual_column(std::span<const std::string> names,
                                             std::span<const std::string_view> usual) {
  for (const std::string_view name : usual) {
    if (const std::vector<std::size_t> found = find_column(names, name); !found.empty()) return found.front();
  }
  return std::nullopt;
}

bool is_matrix_line(std::string_view line) {
  const Words words = line.starts_with('%') ? words_in_comment(line) : Words();
  return !words.empty() && is_one_of(words[0], {"matrixmarket"});
}

std::optional<TableLayout> detect_edges(const TableHead& head, std::size_t start,
                                        const TableOptions& options) {
  EdgeLayout edges = read_statements(head, start, options);
  const std::optional<TableFormat> named = named_format(head.path, options);
  const bool is_table = named == TableFormat::kCsv || named == TableFormat::kTsv;
  std::optional<TableLayout> layout;
  if (is_table) layout = table_of_links(head, start, options, *named);
  // Published edge lists are often named .tsv, whatever separates their fields.
  if (!is_table || (layout && layout->names.size() == 1))
    layout = detect_separated(head, start, options, edge_convention());
  if (!layout || layout->names.empty()) return layout;

  edges.first_line = head.line_at(layout->data_start);
  // Only the parser of tables knows quotes and rows of totals.
  const bool needs_table_parser = layout->dialect.quoted || options.totals == TableOptions::Totals::kSkip;
  layout->format = needs_table_parser ? TableFormat::kCsv : TableFormat::kEdges;
  layout->comment = options.comment;
  if (!layout->has_header) {
    const LinkSample sample(head, *layout);
    const bool usually_has_one = is_table || layout->dialect.quoted || sample.has_text_above_numbers();
    if (usually_has_one && !states_header(options) && !sample.rows.empty() &&
        !sample.rows[0].starts_with_numbers()) {
      refuse_first_row(head, sample.rows[0].text);
    }
    // A separator at the end of every row makes no column.
    if (options.names.empty() && !sample.rows.empty())
      layout->names.resize(std::min(layout->names.size(), std::max<std::size_t>(sample.most_fields(), 2)));
    settle_comments(head, sample, *layout, edges);
  }
  layout->edges = std::make_shared<const EdgeLayout>(std::move(edges));
  return layout;
}

std::optional<TableLayout> detect_adjacency(const TableHead& head, std::size_t start,
                                            const TableOptions& options) {
  EdgeLayout edges = read_statements(head, start, options);
  const std::string_view first = first_unmarked_line(head, start);
  if (first.empty() && !head.whole) return std::nullopt;
  TableLayout layout{.format = TableFormat::kAdjacency,
                     .names = {"source", "target"},
                     .data_start = options.header ? position_after(head, first) : start,
                     .dialect = {.separator = ' ', .quoted = false, .runs = true}};
  layout.has_header = options.header;
  layout.comment = options.comment;

  // A vertex without links shows no separator, so the first line that has one decides.
  for (const std::string_view line : lines_from(head, layout.data_start, kSampleLines)) {
    if (has_comment_mark(trim(line))) continue;
    if (!options.delimiter && trim(line).find_first_of(kPunctuation) == std::string_view::npos) continue;
    const auto is_numeric = [](char c) {
      return is_digit(c) || kPunctuation.find(c) != std::string_view::npos;
    };
    if (!options.delimiter && (words_of(line)[0].ends_with(':') || std::ranges::all_of(line, is_numeric))) {
      edges.split_at = SplitAt::kPunctuation;
      break;
    }
    const std::optional<TableLayout> row = detect_separated(
        {head.path, head.text.substr(0, position_after(head, line))},
        static_cast<std::size_t>(line.data() - head.text.data()),
        {.delimiter = options.delimiter, .quote = TableOptions::Quote::kNone, .no_header = true},
        edge_convention());
    if (!row || row->names.empty()) continue;
    layout.dialect = row->dialect;
    break;
  }
  if (!layout.has_header) settle_comments(head, LinkSample(head, layout, edges.split_at), layout, edges);
  layout.edges = std::make_shared<const EdgeLayout>(std::move(edges));
  return layout;
}

std::optional<TableLayout> detect_matrix(const TableHead& head, std::size_t start,
                                         const TableOptions& options) {
  std::string_view banner = head.text.substr(start);
  banner.remove_prefix(std::min(banner.find_first_not_of(" \r\n"), banner.size()));
  banner = banner.substr(0, banner.find_first_of("\r\n"));
  if (!is_matrix_line(banner)) {
    refuse_line(head, banner,
                "the %%MatrixMarket line is missing. Add it, or pass --format edges if the file is a plain "
                "edge list.");
  }
  Words words = words_in_comment(banner);
  words.resize(5);
  if (!is_one_of(words[1], {"matrix"}) || !is_one_of(words[2], {"coordinate"}) ||
      !is_one_of(words[3], {"pattern", "real", "double", "integer"}) ||
      !is_one_of(words[4], {"general", "symmetric"})) {
    refuse_line(head, banner,
                "rankfold reads a Matrix Market 'matrix coordinate' that is pattern, real or integer, and "
                "general or symmetric. Save it in that form.");
  }

  const std::string_view line = first_unmarked_line(head, start);
  if (line.empty() && !head.whole) return std::nullopt;
  if (line.empty()) refuse_line(head, banner, "the matrix's size is missing. Fetch the file again.");
  std::vector<std::uint64_t> sizes;
  for (const std::string_view word : words_of(line)) {
    const bool is_size = word.size() < 19 && is_integer_id(plain_index(word));
    sizes.push_back(is_size ? std::stoull(std::string(word)) : kNotSmallInteger);
  }
  if (sizes.size() != 3 || std::ranges::count(sizes, kNotSmallInteger) > 0)
    refuse_line(head, line, "expected the matrix's rows, columns and entries. Fix the line.");
  if (sizes[0] != sizes[1] && options.unnamed_format == TableFormat::kEdges) {
    refuse_line(
        head, line,
        "the matrix is not square, so its rows and columns are not the same vertices. Give a square one.");
  }

  const bool is_symmetric = is_one_of(words[4], {"symmetric"});
  const bool is_weighted = !is_one_of(words[3], {"pattern"});
  TableLayout layout{.format = TableFormat::kMatrixMarket,
                     .names = {"source", "target"},
                     .data_start = position_after(head, line),
                     .dialect = {.separator = ' ', .quoted = false, .runs = true}};
  if (is_weighted) layout.names.emplace_back("weight");
  layout.has_header = false;
  layout.comment = options.comment;
  layout.edges = std::make_shared<const EdgeLayout>(EdgeLayout{
      .is_undirected = is_symmetric,
      .is_weighted = is_weighted,
      .has_numbers_for_ids = true,
      .matrix = std::make_shared<MatrixTally>(MatrixTally{
          .size = std::max(sizes[0], sizes[1]), .promised = sizes[2], .is_symmetric = is_symmetric})});
  return layout;
}

}  // namespace rankfold

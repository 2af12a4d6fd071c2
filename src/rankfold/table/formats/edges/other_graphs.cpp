#include "rankfold/table/formats/edges/other_graphs.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/formats/edges/fields.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t kMostLines = 1000;

bool begins_with(std::string_view text, std::string_view prefix) {
  return equal_ignoring_case(text.substr(0, prefix.size()), prefix);
}

// A line "p sp 3 2", below any lines "c comment".
bool is_dimacs(Lines lines) {
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words[0] == "c") continue;
    return words.size() == 4 && words[0] == "p" && !is_integer_id(words[1]) && is_integer_id(words[2]) &&
           is_integer_id(words[3]);
  }
  return false;
}

// The numbers of vertices and edges, and then on line i the neighbours of vertex i. No vertex is its own
// neighbour, and each edge is listed at both ends, which no other list does by chance.
bool is_metis(Lines lines, bool are_all) {
  const std::vector<std::string_view> sizes = words_of(lines[0]);
  if (sizes.size() < 2 || sizes.size() > 4) return false;
  const std::uint64_t vertices = small_integer(sizes[0]);
  // Its digits say whether there are vertex sizes, vertex weights and edge weights.
  const std::uint64_t flags = sizes.size() > 2 ? small_integer(plain_index(sizes[2])) : 0;
  const std::uint64_t vertex_weights = sizes.size() > 3 ? small_integer(sizes[3]) : flags / 10 % 10;
  if (vertices == kNotSmallInteger || flags > 111 || flags % 10 > 1 || vertex_weights == kNotSmallInteger)
    return false;

  std::vector<std::vector<std::uint64_t>> neighbours;
  std::uint64_t ends = 0;
  bool is_ragged = false;
  for (const std::string_view line : lines.subspan(1)) {
    const std::vector<std::string_view> words = words_of(line);
    if (line.starts_with('%') || (words.empty() && neighbours.size() >= vertices)) continue;
    std::vector<std::uint64_t>& own = neighbours.emplace_back();
    for (std::size_t at = (flags / 100) + vertex_weights; at < words.size(); at += 1 + (flags % 10)) {
      own.push_back(small_integer(words[at]));
      if (own.back() - 1 >= vertices || own.back() == neighbours.size()) return false;
    }
    std::ranges::sort(own);
    ends += own.size();
    is_ragged = is_ragged || own.size() != neighbours.front().size();
  }
  std::uint64_t mutual = 0;
  for (std::size_t vertex = 1; vertex <= neighbours.size(); ++vertex) {
    for (const std::uint64_t other : neighbours[vertex - 1]) {
      if (other > neighbours.size()) continue;
      if (!std::ranges::binary_search(neighbours[other - 1], vertex)) return false;
      ++mutual;
    }
  }
  if (neighbours.size() > vertices) return false;
  return are_all ? ends > 0 && mutual == ends && ends == 2 * small_integer(sizes[1])
                 : mutual > 0 || is_ragged;
}

// Null if the first lines name none.
const char* announced_format(Lines lines) {
  const std::string_view first = trim(lines[0]);
  const auto starts = [&](std::string_view prefix) { return begins_with(first, prefix); };
  if (starts("<?xml") || starts("<!doctype") || starts("<graphml") || starts("<gexf"))
    return "XML, such as GraphML or GEXF";
  if (starts("*vertices") || starts("*network")) return "a Pajek network";
  if (is_dimacs(lines)) return "a DIMACS graph";
  if (first == "graph [" || (first == "graph" && lines.size() > 1 && trim(lines[1]) == "[") ||
      starts("creator \"")) {
    return "a GML graph";
  }
  if ((starts("digraph") || starts("graph") || starts("strict ")) && first.ends_with('{'))
    return "a Graphviz graph";
  return nullptr;
}

}  // namespace

void refuse_other_graphs(const TableHead& head, std::size_t start, const TableOptions& options) {
  const std::vector<std::string_view> sample = lines_from(head, start, kMostLines);
  const Lines lines(
      std::ranges::find_if(
          sample, [](std::string_view line) { return !trim(line).empty() && !has_comment_mark(line); }),
      sample.end());
  if (lines.empty()) return;
  constexpr std::string_view kWayOut = "Convert it to an edge list, as igraph and NetworkX can";
  if (const char* const format = announced_format(lines))
    refuse_line(head, lines[0],
                fmt::format("this is {}, which rankfold does not read. {}.", format, kWayOut));
  // The METIS file of a ring is a well-formed edge list too, so there the user may know better.
  const bool may_be_edges =
      std::ranges::all_of(lines, [](std::string_view line) { return words_of(line).size() == 2; });
  if (may_be_edges && options.format == TableFormat::kEdges) return;
  if (is_metis(lines, head.whole && sample.size() < kMostLines)) {
    refuse_line(head, lines[0],
                fmt::format("this is a METIS graph, which rankfold does not read. {}{}.", kWayOut,
                            may_be_edges ? ", or pass --format edges if it is one" : ""));
  }
}

}  // namespace rankfold

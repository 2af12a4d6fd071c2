#include "rankfold/graph/edge_options.h"

#include <fmt/core.h>

#include <array>

#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/table/formats/format.h"

namespace rankfold {

bool has_both_ends(const std::vector<std::string>& columns, const EdgeOptions& edges) {
  const auto has = [&](std::string_view given, std::span<const std::string_view> usual) {
    return find_usual_column(columns, given.empty() ? usual : std::span<const std::string_view>(&given, 1))
        .has_value();
  };
  return has(edges.source, kSourceNames) && has(edges.target, kTargetNames);
}

TableOptions reading_for(const EdgeOptions& edges, TableOptions reading) {
  if (edges.format) reading.format = edges.format;
  if (edges.delimiter) reading.delimiter = edges.delimiter;
  if (edges.decimal_mark) reading.decimal_mark = edges.decimal_mark;
  if (edges.header) (*edges.header ? reading.header : reading.no_header) = true;
  reading.unnamed_format = TableFormat::kEdges;
  return reading;
}

std::vector<std::string> options_text(const EdgeOptions& edges, const TableOptions& reading) {
  std::vector<std::string> texts;
  const auto flag = [&](const char* name, bool is_set) {
    if (is_set) texts.emplace_back(name);
  };
  const auto option = [&](const char* name, std::string_view value) {
    if (!value.empty()) texts.push_back(fmt::format("{} {}", name, value));
  };
  const auto character = [](std::optional<char> c) {
    return !c ? "" : (c == TableOptions::kWhitespace ? "whitespace" : std::string(1, *c));
  };
  option("--format", reading.format ? format_of(*reading.format).name : "");
  option("--delimiter", character(reading.delimiter));
  option("--decimal", character(reading.decimal_mark));
  flag("--header", reading.header);
  flag("--no-header", reading.no_header);
  option("--source", edges.source);
  option("--target", edges.target);
  option("--weight", edges.weight);
  flag("--unweighted", edges.unweighted);
  flag("--undirected", edges.undirected);
  flag("--directed", edges.directed);

  constexpr std::array kQuotes{"double", "backslash", "none"};
  option("--quote", reading.quote ? kQuotes.at(static_cast<std::size_t>(*reading.quote)) : "");
  option("--skip-lines", reading.skip_lines > 0 ? std::to_string(reading.skip_lines) : "");
  option("--comment", reading.comment);
  flag("--totals skip", reading.totals == TableOptions::Totals::kSkip);
  option("--time-format", reading.time_format);
  for (const auto& [name, values] : {std::pair("--names", reading.names),
                                     {"--na", reading.na},
                                     {"--types", reading.types},
                                     {"--where", reading.where},
                                     {"--let", reading.let},
                                     {"--filter", reading.filter}}) {
    for (const std::string& value : values) option(name, value);
  }
  return texts;
}

}  // namespace rankfold

#include "rankfold/graph/separator.h"

#include <algorithm>

#include "rankfold/text/ascii.h"

namespace rankfold {

Separator Separator::of_row(std::string_view row) {
  row = trim(row);
  if (row.find('\t') != std::string_view::npos) return Separator('\t');
  const std::size_t space = row.find(' ');
  if (space == std::string_view::npos) {
    // "1;2;0,5" has a decimal comma.
    return Separator(row.find(';') != std::string_view::npos
                         ? ';'
                         : (row.find(',') != std::string_view::npos ? ',' : ' '));
  }
  // The spaces in "1, 2" and "1 , 2" are padding.
  for (const char mark : {',', ';'}) {
    if (row[space - 1] == mark || trim(row.substr(space)).starts_with(mark)) return Separator(mark);
  }
  return Separator(' ');
}

Separator Separator::of_adjacency_row(std::string_view row) {
  constexpr std::string_view kPunctuation = " \t,;:[]";
  const std::string_view first = trim(row).substr(0, trim(row).find_first_of(" \t"));
  const auto is_numeric = [&](char c) {
    return is_digit(c) || kPunctuation.find(c) != std::string_view::npos;
  };
  if (!first.ends_with(':') && !std::ranges::all_of(row, is_numeric)) return of_row(row);
  Separator separator(row.find('\t') != std::string_view::npos ? '\t' : ' ');
  separator.run_of_ = kPunctuation;
  return separator;
}

void Separator::split(std::string_view row, std::vector<std::string_view>& fields) const {
  fields.clear();
  const bool by_runs = !run_of_.empty();
  // One search for one byte is much faster than a search for several, and most rows have nothing else.
  const bool one_byte = !by_runs || (run_of_.size() == 2 && row.find('\t') == std::string_view::npos);
  for (std::size_t start = 0; start < row.size();) {
    const std::size_t end =
        std::min(one_byte ? row.find(mark_, start) : row.find_first_of(run_of_, start), row.size());
    if (end > start || !by_runs) fields.push_back(trim(row.substr(start, end - start)));
    start = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

}  // namespace rankfold

// What a user says about how links are read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/table/options.h"

namespace rankfold {

using GraphFormat = TableFormat;

// What is not set is worked out for each file. Columns are named by header, or by number from 1.
struct EdgeOptions {
  // For files that are named without TableOptions.
  std::optional<GraphFormat> format{};
  std::optional<char> delimiter{};
  std::optional<char> decimal_mark{};  // Of the weights.
  std::optional<bool> header{};

  std::string source{};
  std::string target{};
  std::string weight{};
  bool unweighted = false;
  bool undirected = false;
  bool directed = false;  // Even if the input says that it is not.
};

// Then even a dump is a table of links, and not a wiki.
inline bool names_both_ends(const EdgeOptions& edges) {
  return !edges.source.empty() && !edges.target.empty();
}

inline bool names_any_column(const EdgeOptions& edges) {
  return !edges.source.empty() || !edges.target.empty() || !edges.weight.empty();
}

// Whether both ends of a link are among `columns`, under the names in `edges` or else under the usual ones.
bool has_both_ends(const std::vector<std::string>& columns, const EdgeOptions& edges);

// `reading`, with what `edges` says of files.
TableOptions reading_for(const EdgeOptions& edges, TableOptions reading);
// Those that are set, as the command line spells them. Stored checkpoints hold these texts in this order.
std::vector<std::string> options_text(const EdgeOptions& edges, const TableOptions& reading);

}  // namespace rankfold

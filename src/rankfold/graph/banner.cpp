#include "rankfold/graph/banner.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/graph/separator.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> known) {
  return std::ranges::find(known, word) != known.end();
}

}  // namespace

std::optional<Banner> read_banner(std::string_view path, std::string_view line) {
  if (!line.starts_with('%')) return std::nullopt;
  std::string text(line.substr(std::min(line.find_first_not_of('%'), line.size())));
  std::ranges::transform(text, text.begin(), to_lower);
  std::vector<std::string_view> words;
  Separator().split(text, words);
  if (words.empty()) return std::nullopt;

  if (words[0] == "matrixmarket") {
    words.resize(5);
    if (words[1] != "matrix" || words[2] != "coordinate" ||
        !is_one_of(words[3], {"pattern", "real", "double", "integer"}) ||
        !is_one_of(words[4], {"general", "symmetric"})) {
      throw Error(fmt::format(
          "{}:1: a graph is a Matrix Market 'matrix coordinate' that is pattern, real or integer, and "
          "general or symmetric. Save it in that form.",
          path));
    }
    return Banner{Banner::Kind::kMatrixMarket, words[4] == "symmetric", words[3] != "pattern"};
  }

  if (words.size() != 2 || !is_one_of(words[0], {"sym", "asym", "bip"})) return std::nullopt;
  if (words[0] == "bip") {
    throw Error(fmt::format(
        "{}:1: the graph is bipartite, so one number means different pages in its two columns. Give "
        "each side's ids a prefix, and remove this line.",
        path));
  }
  // In a dynamic network the third column says whether the link comes or goes.
  return Banner{Banner::Kind::kKonect, words[0] == "sym", words[1] != "unweighted"};
}

}  // namespace rankfold

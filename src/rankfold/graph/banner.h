// The first line of a Matrix Market or KONECT file, which says what kind of graph follows.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rankfold {

struct Banner {
  enum class Kind : std::uint8_t { kMatrixMarket, kKonect };

  Kind kind;
  bool undirected;
  bool weighted;  // By the third column, where there is one.
};

// Nothing if `line` is no banner. Throws if it announces something that is not a graph to rank.
std::optional<Banner> read_banner(std::string_view path, std::string_view line);

}  // namespace rankfold

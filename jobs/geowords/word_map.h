// The HTML page that draws the words of tiles. Its parts are in map/.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/api/places.h"

namespace rankfold {

class WordMapPage {
 public:
  static constexpr std::uint64_t kMostRows = 200'000;
  static constexpr std::uint64_t kShownOfTile = 10;

  // `all_rows` counts those that are left out too. `filters` is as for write_word_map().
  WordMapPage(std::uint64_t all_rows, std::string_view filters);

  // A tile's words come best first.
  void add(Tile tile, std::string_view word, Association found);
  std::string finish() &&;

 private:
  std::string html_;
};

}  // namespace rankfold

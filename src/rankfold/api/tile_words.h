// The ways to show the scored words of tiles.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/api/places.h"

namespace rankfold {

// By tile, and then the best first.
using TileWords = Dataset<Tile, std::string_view, Association>;

// The first `count` words of each tile.
TileWords best_of_tiles(const TileWords& words, std::uint64_t count);

// The words in the order of their highest scores, each with its `count` best tiles that score above 0.
Dataset<std::string_view, Tile, Association> rank_words(const TileWords& words, std::uint64_t count);

// Collective. One HTML page that needs no network. If the words are too many for a browser, it has each
// tile's best and then the highest scores, and says so. `filters` names what left words out, as in
// "--min-count 5", for a search that finds nothing.
void write_word_map(Job& job, const std::string& path, const TileWords& words, std::string_view filters = {});

}  // namespace rankfold

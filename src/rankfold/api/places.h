// Tiles of the map, and how strongly a word attaches to one. docs/geowords.md has the definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/api/table.h"

namespace rankfold {

// A square of the Web Mercator map. Tiles of one zoom order as their quadkeys do.
struct Tile {
  static constexpr unsigned kLargestZoom = 30;

  // A point on an edge is in the tile to its east or south, and one beyond the map's 85° in the nearest.
  // Throws BadRecord for degrees that are not on the globe.
  static Tile at(double lon, double lat, unsigned zoom);
  // From two cells of a row; nothing if both are empty.
  static std::optional<Tile> of(const Row& row, std::size_t lon, std::size_t lat, unsigned zoom);

  std::string quadkey() const;
  void write_cells(RowWriter& row) const { row.text(quadkey()); }

  std::uint64_t code = 1;  // A 1, then two bits for each digit of the quadkey.
};

struct Association {
  // A word occurs `count` times in a part of `part_total` words, and `word_total` times in `total` words.
  static Association of(std::uint64_t count, std::uint64_t word_total, std::uint64_t part_total,
                        std::uint64_t total);

  std::uint64_t count = 0;
  double pmi = 0;    // In bits.
  double score = 0;  // G², negative where the word is rarer than elsewhere.
};

}  // namespace rankfold

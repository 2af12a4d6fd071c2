// Finds the words that have a geographic flavour, and where.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct GeowordsOptions {
  std::uint64_t zoom = 9;
  std::uint64_t min_count = 5;
  std::uint64_t min_articles = 2;
  std::optional<std::uint64_t> top{};
  std::vector<std::string> word{};
  bool by_word = false;
  std::string map{};
  std::string id = "id", text = "text", lon = "lon", lat = "lat";

  void declare(Arguments& add);
};

// Both read their tables now, and write the map if one is asked for. A wiki's dump stands for its articles.
// With one table, each row has its own text and coordinates, and needs no id.
Table geowords(const Table& articles, const GeowordsOptions& options);
Table geowords(const Table& articles, const Table& places, const GeowordsOptions& options);

}  // namespace rankfold

#include "rankfold/api/tile_words.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/units.h"
#include "rankfold/jobs/geowords/word_map.h"
#include "rankfold/runtime/name_guards.h"
#include "rankfold/runtime/report/outcome.h"

namespace rankfold {
namespace {

using Word = std::string_view;

// Each word after its place in its tile, from 0.
auto numbered(const TileWords& words) {
  using Entry = std::pair<Word, Association>;
  return words
      .map([](Tile tile, Word word, Association found) { return std::pair(tile, Entry(word, found)); })
      .group_by_key()
      .flat_map<std::uint64_t, Tile, Word, Association>(
          [](Tile tile, const Values<Entry>& entries, auto& emit) {
            for (std::uint64_t place = 0; const auto& [word, found] : entries)
              emit(place++, tile, word, found);
          });
}

}  // namespace

TileWords best_of_tiles(const TileWords& words, std::uint64_t count) {
  return numbered(words).flat_map<Tile, Word, Association>(
      [count](std::uint64_t place, Tile tile, Word word, Association found, auto& emit) {
        if (place < count) emit(tile, word, found);
      });
}

Dataset<Word, Tile, Association> rank_words(const TileWords& words, std::uint64_t count) {
  using Entry = std::pair<Tile, Association>;
  return words.filter([](Tile, Word, Association found) { return found.score > 0; })
      .sort_by([](Tile, Word, Association found) { return Descending(found.score); })
      .map([](Tile tile, Word word, Association found) { return std::pair(word, Entry(tile, found)); })
      .group_by_key()
      .flat_map<double, Word, Entry>([count](Word word, const Values<Entry>& entries, auto& emit) {
        double best = 0;
        for (std::uint64_t place = 0; const Entry& entry : entries) {
          if (place++ == count) break;
          best = std::max(best, entry.second.score);
          emit(best, word, entry);
        }
      })
      .sort_by([](double best, Word, const Entry&) { return Descending(best); })
      .map([](double, Word word, const Entry& entry) { return std::tuple(word, entry.first, entry.second); });
}

void write_word_map(Job& job, const std::string& path, const TileWords& words, std::string_view filters) {
  refuse_shared_name(job.context().settings, "--map", path);
  const std::uint64_t all = words.count();
  const auto rows =
      numbered(words)
          .top(WordMapPage::kMostRows,
               [](std::uint64_t place, Tile, Word, Association found) {
                 return std::pair(std::min(place, WordMapPage::kShownOfTile), Descending(found.score));
               })
          .collect();
  if (job.is_planning()) return;
  WordMapPage page(all, filters);
  if (job.context().world.is_root()) {
    for (const auto& [place, tile, word, found] : rows) page.add(tile, word, found);
  }
  write_document(job.context(), path, std::move(page).finish());
  job.note(fmt::format("drew {}{} in {}", rows.size() < all ? "the best " : "",
                       format_count(rows.size(), "row"), path));
}

}  // namespace rankfold

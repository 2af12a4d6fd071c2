// Finds the words that have a geographic flavour, and where.
#include "rankfold/api/places.h"
#include "rankfold/api/tile_words.h"
#include "rankfold/api/word_bag.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Id = std::string_view;
using Word = std::string_view;
using Key = std::pair<Tile, Word>;  // The empty word stands for all the words of the tile.

constexpr Tile kNowhere{0};

struct Uses {
  Count count;
  Count articles;
};

struct Geowords {
  std::string articles, places, map;
  std::string id = "id", text = "text", lon = "lon", lat = "lat";
  TableOptions table;
  Count zoom = 9, min_count = 5, min_articles = 2;
  std::optional<Count> top;
  std::vector<std::string> only;
  bool by_word = false;

  void declare(Arguments& add) {
    add.option("ARTICLES", articles, "A table of ids and texts");
    add.option("--places", places, "A table of ids, longitudes and latitudes").shown_as("PLACES").required();
    add.option("--zoom", zoom, "The map is 2^N tiles wide").between(1, Tile::kLargestZoom);
    add.option("--min-count", min_count, "Only words that occur at least N times in the tile");
    add.option("--min-articles", min_articles, "Only words that occur in at least N articles of the tile");
    add.option("--top", top, "Only the N best words of a tile, or tiles of a word (3 with --by word)");
    add.option("--word", only, "Only this word; repeat for more").shown_as("WORD");
    add.choice("--by", by_word, {{"tile", false}, {"word", true}},
               "List each tile's words, or rank the words");
    add.option("--map", map, "Draw the words on a map").shown_as("FILE.html");
    add.option("--id", id, "The column of ids, in both tables").shown_as("COLUMN");
    add.option("--text", text, "The column of texts").shown_as("COLUMN");
    add.option("--lon", lon, "The column of longitudes").shown_as("COLUMN");
    add.option("--lat", lat, "The column of latitudes").shown_as("COLUMN");
    add.table(table);
  }

  // How often, and in how many articles, each tile uses each word.
  auto count_uses(Job& job) const {
    const auto tiles = read_table(job, {places}, {id, lon, lat}, table)
                           .flat_map<Id, Tile>([&](const Row& row, auto& emit) {
                             const auto tile = Tile::of(row, 1, 2, static_cast<unsigned>(zoom));
                             if (tile && !row[0].empty()) emit(row[0], *tile);
                           })
                           .distinct();
    const auto texts = read_table(job, {articles}, {id, text}, table).map([](const Row& row) {
      return std::pair(row[0], row[1]);
    });

    return left_join(texts, tiles)
        .flat_map<Key, Uses>(
            [bag = WordBag()](Id, std::string_view body, std::optional<Tile> tile, auto& emit) mutable {
              if (!tile) return emit({kNowhere, ""}, {0, 1});
              const Count all =
                  bag.for_each(body, [&](Word word, Count count) { emit({*tile, word}, {count, 1}); });
              emit({*tile, ""}, {all, 1});
            })
        .reduce_by_key([](Uses a, Uses b) { return Uses{a.count + b.count, a.articles + b.articles}; });
  }

  TileWords score_words(Job& job) const {
    const auto uses = count_uses(job);
    // One pass over the uses gives the rows, and both margins of their 2 × 2 tables.
    const auto [kept, word_totals, tile_totals] = job.cache_together(
        uses.flat_map<Word, std::pair<Tile, Count>>([&](const Key& key, Uses used, auto& emit) {
          if (is_wanted(key.second, used)) emit(key.second, {key.first, used.count});
        }),
        uses.map([](const Key& key, Uses used) { return std::pair(key.second, used.count); })
            .reduce_by_key(std::plus{}),
        uses.flat_map<Tile, Uses>([](const Key& key, Uses used, auto& emit) {
          if (key.second.empty()) emit(key.first, used);
        }));
    const Count total = tile_totals.sum([](Tile, Uses all) { return all.count; });
    summarise(job, total, tile_totals);

    using Counted = std::tuple<Word, Count, Count>;
    const auto counted = join(kept, word_totals).map([](Word word, const auto& here, Count everywhere) {
      return std::pair(here.first, Counted(word, here.second, everywhere));
    });
    return join(counted, tile_totals)
        .map([total](Tile tile, const Counted& row, Uses all) {
          const auto& [word, count, word_total] = row;
          return std::tuple(tile, word, Association::of(count, word_total, all.count, total));
        })
        .sort_by([](Tile tile, Word word, Association found) {
          return std::tuple(tile, Descending(found.score), word);
        });
  }

  void run(Job& job) {
    for (std::string& word : only) word = Tokenizer().normalize(word);
    const TileWords scored = score_words(job);
    if (map.empty()) return write(scored);
    const TileWords cached = scored.cache();
    write_word_map(job, map, cached);
    write(cached);
  }

  bool is_wanted(Word word, Uses used) const {
    return used.count >= min_count && used.articles >= min_articles && !word.empty() &&
           (only.empty() || std::ranges::count(only, word) > 0);
  }

  void summarise(Job& job, Count words, const Dataset<Tile, Uses>& totals) const {
    const Count unplaced =
        totals.sum([](Tile tile, Uses all) { return tile.code == kNowhere.code ? all.articles : 0; });
    const Count tiles = totals.count() - (unplaced > 0 ? 1 : 0);
    if (tiles == 0 && unplaced > 0) {
      throw Error(places +
                  ": no article has a place here. Check --id: ids are text, so 7 is not 7.0 or 007.");
    }
    job.note("counted " + format_count(words, "word") + " in " + format_count(tiles, "tile") +
             ", and left out " + format_count(unplaced, "article") + " without a place");
  }

  void write(const TileWords& scored) const {
    if (by_word) return rank_words(scored, top.value_or(3)).write({"word", "tile", "count", "pmi", "score"});
    (top ? best_of_tiles(scored, *top) : scored).write({"tile", "word", "count", "pmi", "score"});
  }
};

const Registered<Geowords> kGeowords("geowords", "Find the words that belong to places, and map them",
                                     "articles.csv --places places.csv --zoom 7 --top 10 --map words.html");

}  // namespace
}  // namespace rankfold

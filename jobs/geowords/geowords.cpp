#include "rankfold/jobs/geowords.h"

#include <fmt/core.h>

#include "rankfold/api/places.h"
#include "rankfold/api/tile_words.h"
#include "rankfold/api/wiki.h"
#include "rankfold/api/word_bag.h"
#include "rankfold/cli/table_command.h"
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

void emit_uses(std::string_view text, std::optional<Tile> tile, WordBag& bag, auto& emit) {
  if (!tile) return emit({kNowhere, ""}, {0, 1});
  const Count all = bag.for_each(text, [&](Word word, Count count) { emit({*tile, word}, {count, 1}); });
  emit({*tile, ""}, {all, 1});
}

constexpr auto kAddUses = [](Uses a, Uses b) { return Uses{a.count + b.count, a.articles + b.articles}; };

auto uses_by_id(const Table& articles, const Table& places, const GeowordsOptions& options) {
  const auto tiles =
      places.select_numbers({options.id, options.lon, options.lat}, 1)
          .flat_map<Id, Tile>([zoom = static_cast<unsigned>(options.zoom)](const Row& row, auto& emit) {
            const auto tile = Tile::of(row, 1, 2, zoom);
            if (tile && !row[0].empty()) emit(row[0], *tile);
          })
          .distinct();
  const auto texts =
      articles.select_as({options.id, options.text}, {{}, {CellForm::Kind::kProse}}).map([](const Row& row) {
        return std::pair(row[0], row[1]);
      });

  return left_join(texts, tiles)
      .then<Key, Uses>(kWordsLabel,
                       [bag = WordBag()](Id, std::string_view text, std::optional<Tile> tile,
                                         auto& emit) mutable { emit_uses(text, tile, bag, emit); })
      .reduce_by_key(kAddUses);
}

auto uses_in_place(const Table& articles, const GeowordsOptions& options) {
  using enum CellForm::Kind;
  return articles.select_as({options.text, options.lon, options.lat}, {{kProse}, {kNumber}, {kNumber}})
      .then<Key, Uses>(
          kWordsLabel,
          [bag = WordBag(), zoom = static_cast<unsigned>(options.zoom)](const Row& row, auto& emit) mutable {
            emit_uses(row[0], Tile::of(row, 1, 2, zoom), bag, emit);
          })
      .reduce_by_key(kAddUses);
}

// How often, and in how many articles, each tile uses each word.
using TileUses = decltype(uses_in_place(std::declval<Table>(), {}));

bool is_wanted(Word word, Uses used, const GeowordsOptions& options) {
  return used.count >= options.min_count && used.articles >= options.min_articles && !word.empty() &&
         (options.word.empty() || std::ranges::count(options.word, word) > 0);
}

// What the summary says of the articles that have no place.
struct Unplaced {
  std::string refusal;      // If no article has one.
  bool are_counted = true;  // Otherwise they were left out before their words were read.
};

void summarise(Job& job, Count words, const Dataset<Tile, Uses>& totals, const Unplaced& unplaced) {
  const Count without =
      totals.sum([](Tile tile, Uses all) { return tile.code == kNowhere.code ? all.articles : 0; });
  const Count tiles = totals.count() - (without > 0 ? 1 : 0);
  if (tiles == 0 && (without > 0 || !unplaced.are_counted) && !job.is_planning())
    throw Error(unplaced.refusal);
  const std::string counted = "counted " + format_count(words, "word") + " in " + format_count(tiles, "tile");
  if (unplaced.are_counted)
    return job.note(counted + ", and left out " + format_count(without, "article") + " without a place");
  const Count placed = totals.sum([](Tile, Uses all) { return all.articles; });
  job.note(counted + ", from " + format_count(placed, "article") + " with coordinates");
}

std::string filters_of(const GeowordsOptions& options) {
  return fmt::format("{}--min-count {} and --min-articles {}", options.word.empty() ? "" : "--word, ",
                     options.min_count, options.min_articles);
}

std::string why_no_rows(Count words, const GeowordsOptions& options) {
  if (words == 0) return "there are no rows, since no article with a place has a word. Check --text.";
  return fmt::format(
      "there are no rows, since no {} reaches --min-count {} and --min-articles {} in any tile. Lower them, "
      "or --zoom.",
      options.word.empty() ? "word" : "--word", options.min_count, options.min_articles);
}

TileWords score_words(Job& job, const TileUses& uses, const Unplaced& unplaced,
                      const GeowordsOptions& options) {
  // One pass over the uses gives the rows, and both margins of their 2 × 2 tables.
  const auto [kept, word_totals, tile_totals] = job.cache_together(
      uses.flat_map<Word, std::pair<Tile, Count>>([&](const Key& key, Uses used, auto& emit) {
        if (is_wanted(key.second, used, options)) emit(key.second, {key.first, used.count});
      }),
      uses.map([](const Key& key, Uses used) { return std::pair(key.second, used.count); })
          .reduce_by_key(std::plus{}),
      uses.flat_map<Tile, Uses>([](const Key& key, Uses used, auto& emit) {
        if (key.second.empty()) emit(key.first, used);
      }));
  const Count total = tile_totals.sum([](Tile, Uses all) { return all.count; });
  summarise(job, total, tile_totals, unplaced);
  if (kept.count() == 0 && !job.is_planning()) job.warn(why_no_rows(total, options));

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

Table list_words(Job& job, const TileUses& uses, const Unplaced& unplaced, const GeowordsOptions& options) {
  GeowordsOptions normalised = options;
  for (std::string& word : normalised.word) word = Tokenizer().normalize(word);
  TileWords scored = score_words(job, uses, unplaced, normalised);
  if (!options.map.empty()) {
    scored = scored.cache();
    write_word_map(job, options.map, scored, filters_of(options));
  }
  if (options.by_word)
    return to_table(job, rank_words(scored, options.top.value_or(3)),
                    {"word", "tile", "count", "pmi", "score"});
  return to_table(job, options.top ? best_of_tiles(scored, *options.top) : scored,
                  {"tile", "word", "count", "pmi", "score"});
}

std::string name_of_input(const Table& table, const std::string& otherwise) {
  const auto files = table.as_files();
  return files ? files->first.front() : otherwise;
}

// An expression that is true where the column has a value.
std::string is_given(std::string_view column) {
  std::string test = "\"";
  for (const char byte : column) test.append(byte == '"' ? 2 : 1, byte);
  return test + "\" is not null";
}

// JSON shows that it lacks a column only once it is read, so this cannot be checked beforehand.
Table geowords_of_one(const Table& articles, const GeowordsOptions& options) {
  try {
    return geowords(articles, options);
  } catch (const Error& error) {
    const std::string message = error.what();
    if (message.find("no column is named '" + options.lon + "'") == std::string::npos) throw;
    throw Error(message + " If the coordinates are in another table, pass it as --places.", error.code(),
                error.position());
  }
}

struct GeowordsCommand {
  std::string articles, places;
  GeowordsOptions options;
  TableOptions reading;

  void declare(Arguments& add) {
    add.option("ARTICLES", articles, "A wiki's dump, or a table of texts with their coordinates or ids");
    add.option("--places", places, "A table of ids, longitudes and latitudes, if ARTICLES has no coordinates")
        .shown_as("PLACES");
    options.declare(add);
    add.table(reading);
  }
  void run(Job& job) const {
    if (places.empty()) return geowords_of_one(open_table(job, {articles}, reading), options).write();
    const Table located = open_table(job, {places}, reading);
    geowords(open_table(job, {articles}, reading), located, options).write();
  }

  static Table call(Job& /*job*/, const Operands& operands, const GeowordsOptions& given) {
    const std::vector<Table>& tables = operands.tables;
    return tables.size() == 1 ? geowords_of_one(tables[0], given) : geowords(tables[0], tables[1], given);
  }
  static constexpr TableFunction kTableFunction{TableFunction::Takes::kOneOrTwoTables,
                                                declare_call<GeowordsOptions, call>, "places"};
};

}  // namespace

void GeowordsOptions::declare(Arguments& add) {
  add.option("--zoom", zoom, "The map is 2^N tiles wide").between(1, Tile::kLargestZoom);
  add.option("--min-count", min_count, "Only words that occur at least N times in the tile");
  add.option("--min-articles", min_articles, "Only words that occur in at least N articles of the tile");
  add.option("--top", top, "Only the N best words of a tile, or tiles of a word (3 with --by word)");
  add.option("--word", word, "Only this word; repeat for more").shown_as("WORD");
  add.choice("--by", by_word, {{"tile", false}, {"word", true}}, "List each tile's words, or rank the words");
  add.side_file("--map", map, "Draw the words on a map").shown_as("FILE.html");
  add.option("--id", id, "The column of ids, in ARTICLES and PLACES").shown_as("COLUMN");
  add.option("--text", text, "The column of texts").shown_as("COLUMN");
  add.option("--lon", lon, "The column of longitudes").shown_as("COLUMN");
  add.option("--lat", lat, "The column of latitudes").shown_as("COLUMN");
}

Table geowords(const Table& articles, const GeowordsOptions& options) {
  const std::string no_place = name_of_input(articles, "the articles") + ": no article has coordinates. ";
  if (!is_wiki(articles)) {
    return list_words(articles.job(), uses_in_place(articles, options),
                      {no_place + "Check --lon and --lat, or pass a table of places as --places."}, options);
  }
  // Few of a wiki's articles have a place, and the prose of the others is then not worked out.
  const Table located =
      wiki_articles(articles).filter(is_given(options.lon) + " or " + is_given(options.lat));
  return list_words(articles.job(), uses_in_place(located, options),
                    {.refusal = no_place + "They are read from {{coord}} with display=title. For a wiki that "
                                           "has another template, pass a table of places as --places.",
                     .are_counted = false},
                    options);
}

Table geowords(const Table& articles, const Table& places, const GeowordsOptions& options) {
  const Table texts = is_wiki(articles) ? wiki_articles(articles) : articles;
  const Table located = is_wiki(places) ? wiki_articles(places) : places;
  return list_words(articles.job(), uses_by_id(texts, located, options),
                    {name_of_input(places, "the places") +
                     ": no article has a place here. Check --id: ids are text, so 7 is not 7.0 or 007."},
                    options);
}

const Registered<GeowordsCommand> kGeowords(
    "geowords", "Find the words that belong to places, and map them",
    "articles.csv --places places.csv --zoom 7 --top 10 --map words.html");

}  // namespace rankfold

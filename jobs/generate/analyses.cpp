#include "rankfold/jobs/generate/analyses.h"

#include <algorithm>
#include <array>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/spelling.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

using JoinTable = GenerateJoinsOptions::Which;

// From 0 to 100, with six places.
void write_measure(Random& random, RowWriter& row) {
  row.number(Spelled::decimal(static_cast<std::int64_t>(random.below(100'000'000)), 6).view());
}

// A join's table has the first one, two or three keys.
std::size_t key_count(JoinTable table) {
  if (table == JoinTable::kSmall) return 1;
  return table == JoinTable::kMedium ? 2 : 3;
}

// How many values each key has in one table.
std::array<std::uint64_t, 3> key_sizes(std::uint64_t rows) {
  return {std::max<std::uint64_t>(rows / 1'000'000, 10), std::max<std::uint64_t>(rows / 1000, 100), rows};
}

}  // namespace

Schema groups_schema() {
  using enum CellType;
  return {{"id1"},           {"id2"},          {"id3"},          {"id4", kInteger}, {"id5", kInteger},
          {"id6", kInteger}, {"v1", kInteger}, {"v2", kInteger}, {"v3", kDecimal}};
}

void write_groups_row(const GenerateGroupsOptions& options, std::uint64_t number, RowWriter& row) {
  Random random(options.seed, number);
  const std::uint64_t few = options.groups;
  const std::uint64_t many = std::max<std::uint64_t>(options.rows / few, 1);
  row.text(Spelled::label("id", random.between(1, few), 3).view());
  row.text(Spelled::label("id", random.between(1, few), 3).view());
  row.text(Spelled::label("id", random.between(1, many), 10).view());
  for (const std::uint64_t most : {few, few, many, std::uint64_t{5}, std::uint64_t{15}})
    row.integer(random.between(1, most));
  write_measure(random, row);
}

Schema joins_schema(const GenerateJoinsOptions& options) {
  Schema schema;
  for (std::size_t key = 0; key < key_count(options.table); ++key)
    schema.push_back({"id" + std::to_string(key + 1), CellType::kInteger});
  for (std::size_t key = 0; key < key_count(options.table); ++key)
    schema.push_back({"id" + std::to_string(key + 4)});
  schema.push_back({options.table == JoinTable::kLeft ? "v1" : "v2", CellType::kDecimal});
  return schema;
}

std::uint64_t rows_of(const GenerateJoinsOptions& options) {
  return key_sizes(options.rows)[key_count(options.table) - 1];
}

void write_joins_row(const GenerateJoinsOptions& options, std::uint64_t number, RowWriter& row) {
  const std::uint64_t seed = options.seed + static_cast<std::uint64_t>(options.table);
  Random random(seed, number);
  const std::size_t count = key_count(options.table);
  std::array<std::uint64_t, 3> keys = key_sizes(options.rows);
  for (std::size_t key = 0; key < count; ++key) {
    // A table's last key is unique. The right tables' values are the left one's, shifted by a tenth.
    const std::uint64_t size = keys[key];
    const std::uint64_t place = key + 1 == count ? permute(number, size, seed) : random.below(size);
    const std::uint64_t shift = options.table == JoinTable::kLeft ? 0 : size / 10;
    keys[key] = 1 + permute(place + shift, size + (size / 10), ~options.seed);
    row.integer(keys[key]);
  }
  for (std::size_t key = 0; key < count; ++key) row.text(Spelled::label("id", keys[key]).view());
  write_measure(random, row);
}

Weather::Weather(const GenerateWeatherOptions& options) : seed_(options.seed) {
  for (std::uint64_t number = 0; number < options.stations; ++number) {
    Random random(seed_ + 1, number);
    std::string name;
    append_word(seed_, number + 600, Script::kLatin, name);
    capitalise(name[0]);
    if (random.below(20) == 0) name += "é";
    if (random.below(8) == 0) append_word(seed_, random.below(600), Script::kLatin, name += ' ');
    stations_.push_back({std::move(name), static_cast<std::int64_t>(random.below(400)) - 100});
  }
}

Weather::Reading Weather::reading(std::uint64_t number) {
  Random random(seed_, number);
  const Station& station = stations_[random.below(stations_.size())];
  // Four even draws add up to a bell, whose deviation is ten degrees.
  std::int64_t tenths = station.mean;
  for (int draw = 0; draw < 4; ++draw) tenths += static_cast<std::int64_t>(random.below(173)) - 86;
  temperature_ = Spelled::decimal(tenths, 1).view();
  return {station.name, temperature_};
}

}  // namespace rankfold::synthetic

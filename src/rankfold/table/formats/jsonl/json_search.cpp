#include "rankfold/table/formats/jsonl/json_search.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/bytes.h"
#include "rankfold/record/codec.h"
#include "rankfold/table/formats/jsonl/jsonl.h"

namespace rankfold {

void JsonColumnSearch::note(const Sighting& sighting) {
  if (has_too_many_paths(paths_, path_bytes_)) return;
  const auto& [index, part, order, path, filled] = sighting;
  const auto [first, is_new] = firsts_.try_emplace({path, filled}, sighting);
  if (sighting < first->second) first->second = sighting;
  if (!is_new || firsts_.contains({path, !filled})) return;
  ++paths_;
  path_bytes_ += path.size();
}

void JsonColumnSearch::add(const Block& block) {
  if (has_too_many_paths(paths_, path_bytes_)) return;
  std::uint64_t order = 0;
  for (const auto& [path, filled] : json_paths(block.text))
    note({block.segment.index, block.segment.part, order++, path, filled});
}

std::vector<JsonColumnSearch::Sighting> JsonColumnSearch::in_order() const {
  std::vector<Sighting> sightings;
  sightings.reserve(firsts_.size());
  for (const auto& entry : firsts_) sightings.push_back(entry.second);
  std::ranges::sort(sightings);
  return sightings;
}

std::vector<std::string> JsonColumnSearch::finish(World& world, const std::string& name) {
  // The ranks take turns, so that the root holds a few MiB however many they are.
  const std::string own = pack(in_order());
  const std::uint64_t at_once = divide_up(4 * kMiB, world.max(own.size()) + 1);
  const std::uint64_t own_turn = static_cast<std::uint64_t>(world.rank()) / at_once;
  for (std::uint64_t turn = 0; turn * at_once < world.ranks(); ++turn) {
    for (const std::string& packed : world.gather(turn == own_turn ? std::string_view(own) : "")) {
      if (packed.empty()) continue;
      for (const Sighting& sighting : unpack<std::vector<Sighting>>(packed)) note(sighting);
    }
  }
  if (world.is_root() && has_too_many_paths(paths_, path_bytes_)) {
    throw Error(
        fmt::format("{}: the objects have more than {} different keys, or their paths more than {} bytes in "
                    "all. Name the "
                    "columns with select --columns.",
                    name, kMostJsonPaths, kMostJsonPathBytes));
  }
  std::vector<JsonPath> paths;
  for (const auto& [index, part, order, path, filled] : in_order()) paths.push_back({path, filled});
  std::string columns = pack(json_columns(paths));
  world.broadcast(columns);
  return unpack<std::vector<std::string>>(columns);
}

}  // namespace rankfold

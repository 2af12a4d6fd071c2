#include "rankfold/table/formats/jsonl/json_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "rankfold/record/codec.h"
#include "rankfold/table/formats/jsonl/jsonl.h"

namespace rankfold {

void JsonColumnSearch::add(const Block& block) {
  if (firsts_.size() > 2 * kMostJsonPaths) return;
  std::uint64_t order = 0;
  for (const auto& [path, filled] : json_paths(block.text)) {
    const Sighting sighting(block.segment.index, block.segment.part, order++, path, filled);
    Sighting& first = firsts_.try_emplace({path, filled}, sighting).first->second;
    first = std::min(first, sighting);
  }
}

std::vector<std::string> JsonColumnSearch::finish(World& world, const std::string& name) const {
  std::vector<Sighting> own;
  for (const auto& entry : firsts_) own.push_back(entry.second);
  std::vector<Sighting> sightings;
  for (const std::string& packed : world.gather(pack(own)))
    std::ranges::move(unpack<std::vector<Sighting>>(packed), std::back_inserter(sightings));
  std::ranges::sort(sightings);
  std::vector<JsonPath> paths;
  std::set<std::string_view> distinct;
  for (const auto& [index, part, order, path, filled] : sightings) {
    paths.push_back({path, filled});
    distinct.insert(path);
  }
  if (distinct.size() > kMostJsonPaths) {
    throw Error(fmt::format(
        "{}: the objects have more than {} different keys. Name the columns with select --columns.", name,
        kMostJsonPaths));
  }
  std::string columns = pack(json_columns(paths));
  world.broadcast(columns);
  return unpack<std::vector<std::string>>(columns);
}

}  // namespace rankfold

// Finds all the columns of JSON lines, whose keys may first appear in any row.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/io/input/block.h"

namespace rankfold {

class JsonColumnSearch {
 public:
  void add(const Block& block);
  // Collective. The columns of all ranks' blocks, in order of first appearance. Messages call the input
  // `name`.
  std::vector<std::string> finish(World& world, const std::string& name);

 private:
  // Where a path first appears, the path, and whether it is filled.
  using Sighting = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::string, bool>;

  void note(const Sighting& sighting);
  std::vector<Sighting> in_order() const;

  std::map<std::pair<std::string, bool>, Sighting> firsts_;
  // Of the different paths.
  std::size_t paths_ = 0;
  std::size_t path_bytes_ = 0;
};

}  // namespace rankfold

#include "rankfold/table/formats/edges/matrix_checks.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"

namespace rankfold {

void MatrixChecks::check(World& world, const Inputs& inputs) {
  if (world.max(tallies_.size()) == 0) return;
  std::vector<std::uint64_t> entries(inputs.files().size());
  std::vector<std::uint64_t> triangles(entries.size());
  for (const auto& [file, tally] : tallies_) {
    entries[file] += tally->entries;
    triangles[file] |= tally->triangles;
  }
  world.all_reduce(entries, World::Op::kSum);
  world.all_reduce(triangles, World::Op::kOr);
  for (const auto& [file, tally] : std::exchange(tallies_, {})) {
    const std::string name = inputs.files()[file].name();
    if (entries[file] != tally->promised) {
      throw Error(
          fmt::format("{}: its size line promises {}, and it has {}. Fetch the file again, or fix that line.",
                      name, format_count(tally->promised, "link"), entries[file]));
    }
    if (tally->is_symmetric && triangles[file] == 3) {
      throw Error(name +
                  ": a symmetric matrix lists one triangle, and this has entries in both, which would count "
                  "twice. If it lists every link both ways, change its first line to say general.");
    }
  }
  world.sync();
}

}  // namespace rankfold

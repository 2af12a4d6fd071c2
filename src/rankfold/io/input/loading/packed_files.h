// Decides which compressed files are split by their members, in a way that does not depend on the ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rankfold/io/input/framing.h"

namespace rankfold {

// Collective. For each such file, the compressed bytes in a split.
std::map<std::size_t, std::uint64_t> find_packed_files(World& world, const LoaderContext& context);

// A line for the summary, if a file that cannot be split is much more than a rank's share of the input.
std::optional<std::string> advice_on_splitting(const Inputs& inputs, std::size_t ranks);

}  // namespace rankfold

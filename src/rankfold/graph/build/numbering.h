// Numbers the vertices of the links that the ranks have read.
//
// Integer ids come first, by value, and then all others, by their bytes. So the numbers depend on the graph
// alone, and vertices whose ids are alike, as a site's are, end up close together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "rankfold/graph/build/link_collector.h"
#include "rankfold/graph/build/vertex_names.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

// Orders ids as their vertices are numbered.
using IdKey = std::pair<std::uint8_t, std::string_view>;
IdKey id_key(std::string_view id);

// For LinkSupply::sample: one Page in so many is taken, if the links of all ranks fill `bytes`.
std::size_t sampling_step(const Context& context, std::uint64_t bytes);

// Collective. Fills `names`. The supply owns the links until it has passed them all on.
LinkSupply number_vertices(Context& context, std::unique_ptr<LinkCollector> collector, VertexNames& names);

// The same graph without self-links, and with each link once, at the largest of its weights.
LinkSupply simplified(Context& context, LinkSupply supply);

}  // namespace rankfold

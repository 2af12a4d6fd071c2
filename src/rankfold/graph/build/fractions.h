// Turns the weights of links into fractions of their sources' total weights.
#pragma once

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/graph/build/links.h"
#include "rankfold/graph/build/partition.h"

namespace rankfold {

// Collective. The fractions do not depend on the order of the links, and no finite weights overflow. Links
// that weigh nothing are dropped, so a vertex that has only those has no links.
void weights_to_fractions(World& world, PagePool& pool, const Partition& partition, const LinkFeed& weighted,
                          const LinkSink& sink);

}  // namespace rankfold

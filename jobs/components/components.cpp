#include "rankfold/jobs/components.h"

#include "rankfold/cli/graph_command.h"

namespace rankfold {

void ComponentsOptions::declare(Arguments& add) { declare_links(add, *this); }

const Registered<OnGraph<ComponentsOptions, components, components>> kComponents(
    "components", "Find the connected components of a graph, a site or a wiki",
    "edges.tsv.gz -o components.tsv");

}  // namespace rankfold

// The links between the articles of MediaWiki dumps, with redirects followed. Each is there once.
#pragma once

#include <memory>

#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/graph_source.h"
#include "rankfold/table/table.h"

namespace rankfold {

// Every article is a vertex. Throws UsageError if `edges` names a column, or if the table is more than
// reading options can say.
std::shared_ptr<GraphSource> graph_of_wiki(const Table& dump, const EdgeOptions& edges,
                                           GraphSource::Origin origin);

// A step that gives out pairs of titles, as string views, in order.
std::shared_ptr<Step> titled_links(const Table& dump);

}  // namespace rankfold

// The pages and articles of MediaWiki dumps, as tables.
#pragma once

#include "rankfold/table/table.h"

namespace rankfold {

// Collective. Whether the files are dumps, by the format of the options or by their first bytes.
bool has_dumps(World& world, const Inputs& inputs, const TableOptions& options);

// Collective. Whether the table is read from dumps.
bool is_wiki(const Table& table);

// The last revision of each page of namespace 0, redirects too. It has one more column, `links`: the
// normalised title of each link in the wikitext, with repeats, each ended by a line feed. The table's
// computed columns apply to these rows. Its tests choose among the articles, and every redirect passes them,
// so that links can still be followed. Throws UsageError if the table is not all columns of its files, or has
// a let() that replaces a column after a test of it.
Table wiki_pages(const Table& table);
// Those of them that are no redirect.
Table wiki_articles(const Table& table);

}  // namespace rankfold

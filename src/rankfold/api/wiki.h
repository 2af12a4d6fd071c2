// The pages and articles of MediaWiki dumps. docs/mediawiki.md is the reference.
#pragma once

#include "rankfold/api/table.h"

namespace rankfold {

// Collective. Whether the table is read from dumps, by its format or by their first bytes.
bool is_wiki(const Table& table);

// The last revision of each page of namespace 0, redirects too. It has one more column, `links`: the
// normalised title of each link in the wikitext, with repeats, each ended by a line feed. The table's tests
// and computed columns apply to these rows. Throws UsageError if the table is not read from files.
Table wiki_pages(const Table& table);
// Those of them that are no redirect.
Table wiki_articles(const Table& table);

}  // namespace rankfold

// The pages and articles of MediaWiki dumps. docs/mediawiki.md is the reference.
#pragma once

#include "rankfold/api/table.h"
#include "rankfold/table/reading/wiki_table.h"  // IWYU pragma: export

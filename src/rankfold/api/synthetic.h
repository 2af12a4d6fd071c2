// Rows of synthetic inputs, each a function of a seed and its number. docs/generate.md describes them.
#pragma once

#include "rankfold/synthetic/graphs.h"     // IWYU pragma: export
#include "rankfold/synthetic/revisions.h"  // IWYU pragma: export
#include "rankfold/synthetic/words.h"      // IWYU pragma: export

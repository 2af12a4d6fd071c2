// Rows of synthetic inputs, each a function of a seed and its number. docs/generate.md describes them.
#pragma once

#include "rankfold/jobs/generate/graphs.h"     // IWYU pragma: export
#include "rankfold/jobs/generate/revisions.h"  // IWYU pragma: export
#include "rankfold/jobs/generate/words.h"      // IWYU pragma: export

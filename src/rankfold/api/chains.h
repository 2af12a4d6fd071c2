// For a command that passes a table's text on to the next. docs/api.md is the reference.
#pragma once

#include "rankfold/api/table.h"
#include "rankfold/table/reading/spelled_like.h"  // IWYU pragma: export

// All that a job needs for text. Tables, graphs and sketches have headers of their own in api/.
#pragma once

#include "rankfold/api/dataset.h"              // IWYU pragma: export
#include "rankfold/api/job.h"                  // IWYU pragma: export
#include "rankfold/api/join.h"                 // IWYU pragma: export
#include "rankfold/api/word_list.h"            // IWYU pragma: export
#include "rankfold/base/units.h"               // IWYU pragma: export
#include "rankfold/cli/command.h"              // IWYU pragma: export
#include "rankfold/cli/synthetic_arguments.h"  // IWYU pragma: export

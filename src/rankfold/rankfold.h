// All that a job needs for text. Tables, graphs and sketches have headers of their own in api/.
#pragma once

#include "rankfold/base/units.h"           // IWYU pragma: export
#include "rankfold/cli/command.h"          // IWYU pragma: export
#include "rankfold/dataset/dataset.h"      // IWYU pragma: export
#include "rankfold/dataset/first.h"        // IWYU pragma: export
#include "rankfold/dataset/job.h"          // IWYU pragma: export
#include "rankfold/dataset/join.h"         // IWYU pragma: export
#include "rankfold/runtime/name_guards.h"  // IWYU pragma: export
#include "rankfold/table/word_list.h"      // IWYU pragma: export

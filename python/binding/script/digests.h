// Hashes of what a script has described. None depends on addresses or on PYTHONHASHSEED.
#pragma once

#include <cstdint>
#include <string>

#include "binding/lazy.h"

namespace rankfold::python {

// What the ranks must agree on: the calls, and the code of the functions that make records. The values that
// those functions see may differ by rank.
std::uint64_t digest_of_plan(const Description& action);
// Stands for `input` by a digest, so that the ranks compare a loop's round in constant time.
Description describe_cache(const Description& input);
bool is_cache(const Description& description);
// Its last few calls, as in "range(5).map().count()".
std::string show_plan(const Description& last, int calls = 10);

// What a checkpoint depends on: the calls, the functions with all the values that they can reach, and the
// files of the script and of its own modules.
std::uint64_t digest_for_checkpoint(const Description& action);

// The values that the functions since the last caches can see on this rank. It is quick, since it looks at
// only the first few thousand for each function.
std::uint64_t digest_of_values(const Description& description);

}  // namespace rankfold::python

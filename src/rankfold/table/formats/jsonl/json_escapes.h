// The escapes of a JSON string whose ends are known. simdjson would first index the whole line again.
#pragma once

#include <string_view>

namespace rankfold {

// Writes the text that `inside`, the part between the quotes, stands for, and returns its end. `out` has room
// for `inside`. Returns null if an escape is not valid, or is half of a surrogate pair.
char* unescape_json(std::string_view inside, char* out);

}  // namespace rankfold

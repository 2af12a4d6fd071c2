// JSON's strings and numbers, as text.
#pragma once

#include <cstddef>
#include <string_view>

namespace rankfold {

constexpr std::size_t json_string_bound(std::string_view text) { return (6 * text.size()) + 2; }
// Writes `text` in quotes, and returns the end.
char* put_json_string(char* out, std::string_view text);

// The text of a valid string that has its quotes. If it holds an escape, the text is written to `out`, which
// has room for the string. Throws BadRecord if an escape is not valid.
std::string_view json_string_value(std::string_view quoted, char* out);

bool is_json_number(std::string_view text);

}  // namespace rankfold

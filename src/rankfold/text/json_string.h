// JSON's strings, numbers and members, as text.
#pragma once

#include <cstddef>
#include <string_view>

#include "rankfold/text/ascii.h"

namespace rankfold {

constexpr std::size_t json_string_bound(std::string_view text) { return (6 * text.size()) + 2; }
// Writes `text` in quotes, and returns the end.
char* put_json_string(char* out, std::string_view text);

// The text of a valid string that has its quotes. If it holds an escape, the text is written to `out`, which
// has room for the string. Throws BadRecord if an escape is not valid.
std::string_view json_string_value(std::string_view quoted, char* out);

// Writes the text that `inside`, the part between the quotes, stands for, and returns its end. `out` has room
// for `inside`. Returns null if an escape is not valid, or is half of a surrogate pair.
char* unescape_json(std::string_view inside, char* out);

// The position after the string that starts at json[start].
std::size_t end_of_json_string(std::string_view json, std::size_t start);

// Writes the values in an array or object, at any depth, as text between spaces, and returns the end. Keys
// and nulls are left out. `out` has room for `json`. A string whose escapes are not valid stays as it is.
char* put_json_values(char* out, std::string_view json);

bool is_json_number(std::string_view text);

// Calls use(key in its quotes, value) for each member of an object.
template <class F>
void for_each_json_member(std::string_view object, F use) {
  std::string_view key;
  std::size_t depth = 0;
  std::size_t value = 0;  // Where it starts, or 0 before the colon.
  for (std::size_t at = 0; at < object.size();) {
    const char c = object[at];
    const std::size_t end = c == '"' ? end_of_json_string(object, at) : at + 1;
    if (depth == 1 && value == 0) {
      if (c == '"') key = object.substr(at, end - at);
      if (c == ':' && key.size() > 1) value = end;
    } else if (depth == 1 && (c == ',' || c == '}')) {
      use(key, trim(object.substr(value, at - value)));
      value = 0;
    }
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    at = end;
  }
}

}  // namespace rankfold

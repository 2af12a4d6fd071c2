#include "rankfold/text/json_string.h"

#include <fmt/compile.h>
#include <simdjson.h>

#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

char* put_json_string(char* out, std::string_view text) {
  *out++ = '"';
  constexpr std::string_view kNamed = "\"\\\n\r\t";
  for (const char byte : text) {
    if (static_cast<std::uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\') {
      *out++ = byte;
    } else if (const std::size_t named = kNamed.find(byte); named != std::string_view::npos) {
      out = store(store(out, '\\'), "\"\\nrt"[named]);
    } else {
      out = fmt::format_to(out, FMT_COMPILE("\\u{:04x}"), int{byte});
    }
  }
  return store(out, '"');
}

std::string_view json_string_value(std::string_view quoted, char* out) {
  if (quoted.find('\\') == std::string_view::npos) return quoted.substr(1, quoted.size() - 2);
  thread_local simdjson::dom::parser parser;
  std::string_view value;
  if (parser.parse(quoted.data(), quoted.size()).get(value) != simdjson::SUCCESS)
    throw BadRecord(excerpt(quoted) + " is not a JSON string");
  return {out, copy_bytes(out, value)};
}

bool is_json_number(std::string_view text) {
  const auto take_digits = [&] {
    const std::size_t count = count_leading_digits(text);
    text.remove_prefix(count);
    return count > 0;
  };
  consume(text, "-");
  if (!consume(text, "0") && !take_digits()) return false;
  if (consume(text, ".") && !take_digits()) return false;
  if (consume(text, "e") || consume(text, "E")) {
    if (!consume(text, "+")) consume(text, "-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

}  // namespace rankfold

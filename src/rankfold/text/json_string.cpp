#include "rankfold/text/json_string.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

constexpr std::size_t kUnitEscape = 6;  // As in \u00e9.
constexpr std::uint32_t kNoUnit = ~std::uint32_t{0};

// For each byte, its value as a hexadecimal digit, or kNoUnit.
constexpr std::array<std::uint32_t, 256> kHexValues = [] {
  std::array<std::uint32_t, 256> values{};
  values.fill(kNoUnit);
  for (std::uint32_t value = 0; value < 16; ++value) {
    values[static_cast<std::uint8_t>("0123456789abcdef"[value])] = value;
    values[static_cast<std::uint8_t>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

// For each byte, the one that it names after a backslash, or zero.
constexpr std::array<char, 256> kNamedBytes = [] {
  std::array<char, 256> bytes{};
  constexpr std::string_view kNames = R"("\/bfnrt)";
  for (std::size_t i = 0; i < kNames.size(); ++i)
    bytes[static_cast<std::uint8_t>(kNames[i])] = "\"\\/\b\f\n\r\t"[i];
  return bytes;
}();

// Takes the escape of a UTF-16 unit off `rest`. Without one, the result is above 0xFFFF.
std::uint32_t take_escaped_unit(std::string_view& rest) {
  if (rest.size() < kUnitEscape || !rest.starts_with("\\u")) return kNoUnit;
  const auto digit = [&](std::size_t at) { return kHexValues[static_cast<std::uint8_t>(rest[at])]; };
  const std::uint32_t unit = (digit(2) << 12) | (digit(3) << 8) | (digit(4) << 4) | digit(5);
  rest.remove_prefix(kUnitEscape);
  return unit;
}

char* put_escaped_character(char* out, std::string_view& rest) {
  const auto put = [&](std::uint32_t byte) { *out++ = static_cast<char>(byte); };
  const auto put_six_bits = [&](std::uint32_t bits) { put(0x80 | (bits & 0x3F)); };
  std::uint32_t point = take_escaped_unit(rest);
  if (point > 0xFFFF) return nullptr;
  if (point < 0x80) return store(out, static_cast<char>(point));
  if (point < 0x800) {
    put(0xC0 | (point >> 6));
  } else if (point < 0xD800 || point > 0xDFFF) {
    put(0xE0 | (point >> 12));
    put_six_bits(point >> 6);
  } else {
    const std::uint32_t low = take_escaped_unit(rest);
    if (point > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return nullptr;
    point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
    put(0xF0 | (point >> 18));
    put_six_bits(point >> 12);
    put_six_bits(point >> 6);
  }
  put_six_bits(point);
  return out;
}

}  // namespace

char* unescape_json(std::string_view inside, char* out) {
  while (!inside.empty() && out != nullptr) {
    if (inside.front() != '\\') {
      const std::string_view plain = inside.substr(0, inside.find('\\'));
      out = copy_bytes(out, plain);
      inside.remove_prefix(plain.size());
    } else if (const char named =
                   inside.size() > 1 ? kNamedBytes[static_cast<std::uint8_t>(inside[1])] : '\0';
               named != '\0') {
      out = store(out, named);
      inside.remove_prefix(2);
    } else {
      out = put_escaped_character(out, inside);
    }
  }
  return out;
}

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
  const std::string_view inside = quoted.substr(1, quoted.size() - 2);
  if (inside.find('\\') == std::string_view::npos) return inside;
  const char* const end = unescape_json(inside, out);
  if (end == nullptr) throw BadRecord(excerpt(quoted) + " is not a JSON string");
  return {out, end};
}

std::size_t end_of_json_string(std::string_view json, std::size_t start) {
  for (std::size_t at = start + 1; at < json.size(); at += json[at] == '\\' ? 2 : 1) {
    if (json[at] == '"') return at + 1;
  }
  return json.size();
}

char* put_json_values(char* out, std::string_view json) {
  constexpr std::string_view kBetweenValues = "[]{},: \t\r\n";
  const char* const start = out;
  for (std::size_t at = 0; (at = json.find_first_not_of(kBetweenValues, at)) != std::string_view::npos;) {
    json.remove_prefix(at);
    const bool is_string = json.starts_with('"');
    at = is_string ? end_of_json_string(json, 0) : std::min(json.find_first_of(kBetweenValues), json.size());
    const std::string_view value = is_string ? json.substr(1, at - 2) : json.substr(0, at);
    const std::size_t next = json.find_first_not_of(" \t\r\n", at);
    const bool is_key = next != std::string_view::npos && json[next] == ':';
    if (is_key || value.empty() || (!is_string && value == "null")) continue;
    if (out != start) out = store(out, ' ');
    char* const end = unescape_json(value, out);
    out = end != nullptr ? end : copy_bytes(out, value);
  }
  return out;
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

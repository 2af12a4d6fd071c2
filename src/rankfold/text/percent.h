// The %XX escapes of addresses and of folders' names.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold {

// A % without two hexadecimal digits stays as it is. The result need not be UTF-8.
inline std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* const digits = text.data() + at + 1;
    std::uint8_t byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain.push_back(is_escape ? static_cast<char>(byte) : text[at]);
    if (is_escape) at += 2;
  }
  return plain;
}

}  // namespace rankfold

// What the tokenizer needs to know of Unicode, taken from ICU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold::unicode {

struct Character {
  char32_t code;
  std::size_t length;  // In bytes; 0 if there is no whole, valid character.
};

// The character that starts at text[0].
Character decode(std::string_view text);

constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

using Traits = std::uint8_t;
inline constexpr Traits kNotWord = 1;       // Not a letter, mark, decimal digit or invisible.
inline constexpr Traits kSpecialLower = 2;  // Has a lower case that Tables::lower does not give.
inline constexpr Traits kCased = 4;         // A letter that decides a neighbouring sigma's form as cased,
inline constexpr Traits kCaseless = 8;      // and a character that decides it as not cased.
inline constexpr Traits kReorders = 16;     // NFC may move it past the mark before it,
inline constexpr Traits kComposes = 32;     // may merge it into what comes before,
inline constexpr Traits kReplaced = 64;     // or always replaces it. Also what is invisible.
inline constexpr Traits kInert = 128;       // NFC lets it interact with nothing, in either case.
inline constexpr Traits kUnstable = kReorders | kComposes | kReplaced;
// No other character has both. A letter or mark of a script whose words are found by a dictionary.
inline constexpr Traits kUnspaced = kComposes | kReplaced;

Traits look_up_traits(char32_t code);
// A character that only formats, such as a soft hyphen, and at which Unicode's rules never end a word.
bool is_invisible(char32_t code);

// ICU's answers for the common characters, in a form that takes one load.
struct Tables {
  Tables();

  Traits traits(char32_t code) const { return code < basic.size() ? basic[code] : look_up_traits(code); }

  std::array<Traits, 0x10000> basic{};
  // The two bytes of the lower case of each two-byte character.
  std::array<std::array<char, 2>, 0x800> lower{};
};

// Built on first use, which takes a few milliseconds; ASCII text never needs them.
const Tables& tables();

// Unicode's default full lower-casing, and Normalization Form C.
std::string to_lower(std::string_view text);
std::string to_nfc(std::string_view text);

}  // namespace rankfold::unicode

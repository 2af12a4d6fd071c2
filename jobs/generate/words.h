// Synthetic words, text and keys. Each is a function of the seed and its number alone.
#pragma once

#include <cstdint>
#include <string>

namespace rankfold::synthetic {

enum class Script : std::uint8_t { kLatin, kGreek, kRussian };

// Appends the lower-case word of that rank. Different ranks give different words, and the first ranks
// the shortest, as in a natural language.
void append_word(std::uint64_t seed, std::uint64_t rank, Script script, std::string& out);

// Of a lower-case Latin letter.
inline void capitalise(char& letter) { letter = static_cast<char>(letter - 'a' + 'A'); }

// 8 to 16 words between single spaces, drawn from the first `words` ranks by Zipf's law.
void make_text_line(std::uint64_t seed, std::uint64_t row, std::uint64_t words, Script script,
                    std::string& line);

// 31 hexadecimal digits that no other row has.
void make_key(std::uint64_t seed, std::uint64_t row, std::string& key);

}  // namespace rankfold::synthetic

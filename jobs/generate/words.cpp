#include "rankfold/jobs/generate/words.h"

#include <array>
#include <string_view>

#include "rankfold/jobs/generate/random.h"

namespace rankfold::synthetic {
namespace {

constexpr std::uint64_t kLetters = 24;
constexpr std::string_view kLatin = "abcdefghijklmnoprstuvwyz";
constexpr std::string_view kGreek = "αβγδεζηθικλμνξοπρστυφχψω";
constexpr std::string_view kRussian = "абвгдежзиклмнопрстухчшыя";

}  // namespace

// The letters are the rank's digits, padded with zeros, each shifted by a hash of those before it.
// That can be undone letter by letter, so no two ranks share a word.
void append_word(std::uint64_t seed, std::uint64_t rank, Script script, std::string& out) {
  Random random(~seed, rank);
  const std::uint64_t spread = 2 + static_cast<std::uint64_t>(std::bit_width(rank)) / 4;
  std::uint64_t length = 1 + random.below(spread);
  length += random.below(spread);
  for (std::uint64_t rest = rank / kLetters; rest != 0; rest /= kLetters) ++length;

  std::array<char, 128> word;
  std::size_t size = 0;
  std::uint64_t state = scramble(seed + length);
  for (; length != 0; --length, rank /= kLetters) {
    std::uint64_t letter = rank % kLetters + ((state >> 32) * kLetters >> 32);
    if (letter >= kLetters) letter -= kLetters;
    state = (state + letter + 1) * 0x9E3779B97F4A7C15;
    if (script == Script::kLatin) {
      word[size++] = kLatin[letter];
    } else {
      size += (script == Script::kGreek ? kGreek : kRussian).copy(&word[size], 2, 2 * letter);
    }
  }
  out.append(word.data(), size);
}

void make_text_line(std::uint64_t seed, std::uint64_t row, std::uint64_t words, Script script,
                    std::string& line) {
  Random random(seed, row);
  line.clear();
  for (std::uint64_t count = 8 + random.below(9); count != 0; --count) {
    append_word(seed, random.zipf(words), script, line);
    if (count != 1) line += ' ';
  }
}

void make_key(std::uint64_t seed, std::uint64_t row, std::string& key) {
  // A stream's first number is a bijection of the row, and is written whole.
  Random random(seed, row);
  key.resize(31);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < key.size(); ++i, bits >>= 4) {
    if (i % 16 == 0) bits = random.next();
    key[i] = "0123456789abcdef"[bits & 15];
  }
}

}  // namespace rankfold::synthetic

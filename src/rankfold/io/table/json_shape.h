// The text of one JSON line around its values. Most lines of a dump have the same keys in the same order, so
// once simdjson has read one, others are read by matching its shape, several times faster.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

class JsonShape {
 public:
  // A string, number or literal that is asked for: where it starts, and the cells that it goes to.
  struct Wanted {
    const char* start;
    const std::vector<std::size_t>* slots;
  };

  // `line` is valid; if a wanted value is nested, it leaves no shape. With `only_wanted`, any other value
  // must recur as it is.
  void learn(std::string_view line, const std::vector<Wanted>& wanted, bool only_wanted) {
    steps_.assign(1, {});
    const char* const end = line.data() + line.size();
    auto next = wanted.begin();
    for (const char* at = line.data(); at < end;) {
      bool escaped = false;
      const char* const after = std::max(skip_value(at, end, escaped), at + 1);
      const bool is_wanted = next != wanted.end() && next->start == at;
      const bool is_value = (*at == '"' || is_bare(*at)) && !trim({after, end}).starts_with(':');
      if (is_value && (is_wanted || !only_wanted)) {
        steps_.back().slots = is_wanted ? next++->slots : nullptr;
        steps_.emplace_back();
      } else {
        steps_.back().text.append(at, after);
      }
      at = after;
    }
    if (next != wanted.end()) steps_.clear();
  }

  // Whether the padded `line` has the shape, and take(token, slots) accepts each wanted value. A wanted
  // string with an escape does not match.
  template <class Take>
  bool match(std::string_view line, Take take) const {
    const char* at = line.data();
    const char* const end = at + line.size();
    for (const Step& step : steps_) {
      if (!starts_with(at, end, step.text)) return false;
      at += step.text.size();
      if (&step == &steps_.back()) return at == end;
      bool escaped = false;
      const char* const after = skip_value(at, end, escaped);
      if (after == at) return false;
      if (step.slots != nullptr && (escaped || !take(std::string_view(at, after), *step.slots))) return false;
      at = after;
    }
    return false;
  }

 private:
  // Fixed text, then a value, except in the last step.
  struct Step {
    std::string text;
    const std::vector<std::size_t>* slots = nullptr;
  };

  static bool is_bare(char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '.' || c == '-' || c == '+';
  }

  static bool starts_with(const char* at, const char* end, std::string_view text) {
    const std::size_t size = text.size();
    if (static_cast<std::size_t>(end - at) < size) return false;
    const auto same = [&]<class Word>(Word, std::size_t offset) {
      return load<Word>(at + offset) == load<Word>(&text[offset]);
    };
    if (size >= 8 && size <= 16) return same(std::uint64_t{}, 0) && same(std::uint64_t{}, size - 8);
    if (size >= 4 && size < 8) return same(std::uint32_t{}, 0) && same(std::uint32_t{}, size - 4);
    return size == 1 ? *at == text[0] : std::string_view(at, size) == text;
  }

  // The end of the string or bare word at `at`, or `at` if there is none.
  static const char* skip_value(const char* at, const char* end, bool& escaped) {
    const char* next = at;
    if (*at != '"') {
      while (next < end && is_bare(*next)) ++next;
      return next;
    }
    for (++next; next < end;) {
      const std::uint64_t stops = stops_in(load<std::uint64_t>(next));
      if (stops == 0) {
        next += 8;
        continue;
      }
      next += std::countr_zero(stops) / 8;
      if (next < end && *next == '"') return next + 1;
      if (*next != '\\' || static_cast<unsigned char>(next[1]) < ' ') break;
      escaped = true;
      next += 2;
    }
    return at;
  }

  // The lowest set bit is in the first quote, backslash or control character.
  static std::uint64_t stops_in(std::uint64_t word) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    return (((word ^ (kOnes * '"')) - kOnes) | ((word ^ (kOnes * '\\')) - kOnes) | (word - (kOnes * ' '))) &
           ~word & (kOnes * 0x80);
  }

  std::vector<Step> steps_;
};

}  // namespace rankfold

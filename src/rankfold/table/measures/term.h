// A cell's value, or what an accumulator has made of many, in one word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/base/big_decimal.h"
#include "rankfold/base/bytes.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {

// The low byte is a tag, and the other seven are a signed payload. Two terms with the same tag can therefore
// be added and compared as they are, which is all that most rows need. Checkpoints depend on the tags.
struct Term {
  enum Tag : std::uint8_t {
    kEmpty =
        0,  // The cell is missing, or there has been none. The payload is zero, or a count of such cells.
    kWhole = 1,  // This and the next kMostScale tags: the payload is a coefficient at the scale tag - kWhole.
    // The payload is a time as the number YYYYMMDDhhmmss, which is written in this form.
    kMonth = 250,
    kDate,
    kSecond,
    // The ways out, for what does not fit. An accumulator and what is added to it never share one of these
    // tags.
    kOfCell,    // The payload points at a WideTerm.
    kTrailing,  // In an encoded state: the form and the BigDecimal lie `payload` bytes after the first word.
    kHeld,      // In an accumulator: the payload points at a HeldTerm.
  };
  static constexpr unsigned kMostScale = 2 * kMostWrittenScale;

  static constexpr bool fits(__int128_t payload) {
    return payload >= -(std::int64_t{1} << 55) && payload < std::int64_t{1} << 55;
  }
  static Term of(std::int64_t payload, unsigned tag) {
    return {static_cast<std::int64_t>((static_cast<std::uint64_t>(payload) << 8) | tag)};
  }
  static Term of(ShortNumber number) { return of(number.coefficient, kWhole + number.scale); }
  static Term pointing_at(const void* target, Tag tag) {
    return of(reinterpret_cast<std::intptr_t>(target), tag);
  }

  std::uint8_t tag() const { return static_cast<std::uint8_t>(word); }
  std::int64_t payload() const { return word >> 8; }
  bool is_empty() const { return word == 0; }
  // Whether it is a number, and all of it is here.
  bool is_short() const { return scale() <= kMostScale; }
  unsigned scale() const { return tag() - unsigned{kWhole}; }
  Decimal decimal() const {
    return {.coefficient = payload(), .exponent = -static_cast<std::int32_t>(scale())};
  }
  template <class T>
  T& target() const {
    return *reinterpret_cast<T*>(payload());  // NOLINT(performance-no-int-to-ptr)
  }

  // The same number at a larger scale if it fits there, and otherwise this term.
  Term at_scale(unsigned larger) const {
    std::int64_t scaled = 0;
    if (!is_short() || larger - scale() >= kPowersOfTen.size() ||
        __builtin_mul_overflow(word - tag(), kPowersOfTen[larger - scale()], &scaled))
      return *this;
    return {scaled + kWhole + larger};
  }

  std::int64_t word = 0;
};

// The value of any cell. Its form is kEmpty, kWhole for every number, or that of a time.
struct WideTerm {
  Decimal number{};
  Term::Tag form = Term::kEmpty;

  // Nothing if it does not fit.
  std::optional<Term> narrow() const {
    if (!Term::fits(number.coefficient)) return std::nullopt;
    const auto coefficient = static_cast<std::int64_t>(number.coefficient);
    const auto scale = static_cast<unsigned>(-number.exponent);
    if (scale == 0 || (form == Term::kWhole && scale <= Term::kMostScale))
      return Term::of(coefficient, form + scale);
    if (form != Term::kWhole || static_cast<std::size_t>(number.exponent) >= kPowersOfTen.size())
      return std::nullopt;
    return WideTerm{
        {.coefficient = number.coefficient * kPowersOfTen[static_cast<std::size_t>(number.exponent)]}, form}
        .narrow();
  }
};

struct HeldTerm {
  BigDecimal number;
  Term::Tag form = Term::kWhole;

  // Nothing if it does not fit.
  std::optional<Term> narrow() const {
    const Decimal* const decimal = number.as_decimal();
    return decimal != nullptr ? WideTerm{*decimal, form}.narrow() : std::nullopt;
  }

  std::size_t encoded_bound() const { return 1 + number.encoded_bound(); }
  char* put(char* out) const { return number.put(store(out, form)); }
};

// Term `index` of those that begin at `terms`.
inline Term term_at(const char* terms, std::size_t index) {
  return load<Term>(terms + (index * sizeof(Term)));
}

// These two take any term that is found among those at `terms`. The second is not for sums, which may be
// longer.
inline BigDecimal number_of(Term term, const char* terms) {
  if (term.is_empty()) return {};
  if (term.tag() == Term::kTrailing) return BigDecimal::get(terms + term.payload() + 1);
  return BigDecimal(term.tag() == Term::kOfCell ? term.target<WideTerm>().number : term.decimal());
}

inline WideTerm widen(Term term, const char* terms) {
  if (term.is_short()) return {term.decimal(), Term::kWhole};
  switch (term.tag()) {
    case Term::kOfCell:
      return term.target<WideTerm>();
    case Term::kHeld:
      return {*term.target<HeldTerm>().number.as_decimal(), term.target<HeldTerm>().form};
    case Term::kTrailing:
      return {*number_of(term, terms).as_decimal(), load<Term::Tag>(terms + term.payload())};
    default:
      return {{.coefficient = term.payload()}, static_cast<Term::Tag>(term.tag())};
  }
}

// What a step that is apart from the aggregation has found for one accumulator of a key.
struct PartialTotal {
  std::uint64_t accumulator = 0;
  std::string_view term{};  // Encoded, with what trails it. If it is empty, the key is only made known.
};

}  // namespace rankfold

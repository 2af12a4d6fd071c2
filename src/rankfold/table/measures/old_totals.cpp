#include "rankfold/table/measures/old_totals.h"

#include <array>

#include "rankfold/table/measures/layout.h"
#include "rankfold/table/measures/term.h"

namespace rankfold {
namespace {

// Each measure had one of these two to itself.
struct OldSum {
  std::uint64_t count;  // Of the cells that were not missing.
  std::int16_t lowest;
  std::int16_t highest;
  std::array<std::int64_t, 7> limbs;  // Limb i counts units of 10^(18 × (lowest + i)).
};
struct OldExtreme {
  std::uint64_t low;
  std::int64_t high;
  std::int32_t exponent;
  std::uint32_t form;  // A place in kOldForms.
};
static_assert(sizeof(OldSum) == 72 && sizeof(OldExtreme) == 24);

constexpr std::array kOldForms = {Term::kEmpty, Term::kWhole, Term::kMonth, Term::kDate, Term::kSecond};

bool had_sum(Measure::Kind kind) { return kind == Measure::Kind::kSum || kind == Measure::Kind::kMean; }

BigDecimal total_of(const OldSum& sum) {
  if (sum.highest - sum.lowest >= 6)
    throw Error("a sum had overflowed when it was saved. Remove the checkpoint to start afresh.");
  BigDecimal total;
  for (std::int32_t position = sum.lowest; const std::int64_t limb : sum.limbs) {
    Decimal term{.coefficient = limb, .exponent = 18 * position++};
    if (limb == 0) continue;
    // Without these zeros, most sums fit a word.
    for (; term.coefficient % 10 == 0 && term.exponent < 0; ++term.exponent) term.coefficient /= 10;
    total += term;
  }
  return total;
}

void set_old_value(std::string& terms, std::size_t accumulator, const HeldTerm& value) {
  const std::size_t at = terms.size();
  const std::optional<Term> narrow = value.narrow();
  store(&terms[accumulator * sizeof(Term)],
        narrow.value_or(Term::of(static_cast<std::int64_t>(at), Term::kTrailing)));
  if (narrow) return;
  terms.resize(at + value.encoded_bound());
  terms.resize(static_cast<std::size_t>(value.put(&terms[at]) - terms.data()));
}

}  // namespace

std::size_t size_of_old_totals(std::string_view outputs) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < outputs.size(); at += sizeof(MeasureLayout::Output)) {
    const Measure::Kind kind = load<MeasureLayout::Output>(&outputs[at]).kind;
    if (kind > Measure::Kind::kMean) return std::string::npos;
    size += had_sum(kind) ? sizeof(OldSum) : sizeof(OldExtreme);
  }
  return size > 0 ? size : std::string::npos;
}

std::string migrate_old_totals(std::string_view outputs, Totals old) {
  using Output = MeasureLayout::Output;
  // None of these measures has more than two accumulators.
  std::string terms(2 * (outputs.size() / sizeof(Output)) * sizeof(Term), '\0');
  Decoder in(old.accumulators);
  for (std::size_t at = 0; at < outputs.size(); at += sizeof(Output)) {
    const auto output = load<Output>(&outputs[at]);
    const std::size_t value = output.accumulators[Output::kValue];
    if (had_sum(output.kind)) {
      const auto sum = load<OldSum>(in.take(sizeof(OldSum)).data());
      if (sum.count > 0) set_old_value(terms, value, {total_of(sum)});
      if (output.kind == Measure::Kind::kMean) {
        store(&terms[output.accumulators[Output::kMissing] * sizeof(Term)],
              Term::of(static_cast<std::int64_t>(old.count - sum.count), Term::kEmpty));
      }
    } else if (const auto kept = load<OldExtreme>(in.take(sizeof(OldExtreme)).data()); kept.form != 0) {
      const Decimal number{(static_cast<__int128_t>(kept.high) << 64) | kept.low, kept.exponent};
      set_old_value(terms, value, {BigDecimal(number), kOldForms.at(kept.form)});
    }
  }
  return terms;
}

}  // namespace rankfold

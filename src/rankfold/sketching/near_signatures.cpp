#include "rankfold/sketching/near_signatures.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "rankfold/base/error.h"
#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

// By multiplication, since std::pow may differ between machines.
double whole_power(double base, std::size_t exponent) {
  double power = 1;
  for (; exponent > 0; --exponent) power *= base;
  return power;
}

double chance_of_sharing_a_band(double similarity, std::size_t rows) {
  return 1 - whole_power(1 - whole_power(similarity, rows), MinHash::kSlots / rows);
}

}  // namespace

void NearOptions::check() const {
  if (std::isnan(similarity) || similarity > 1)
    throw UsageError("a similarity is a fraction of 1. Pass --near from 0.3 to 1, such as 0.8 for 80%.");
  if (similarity < kLeastSimilarity) {
    throw UsageError(
        "texts with a similarity below 0.3 cannot be found without comparing most pairs. Pass --near from "
        "0.3 to 1. A smaller --ngrams also joins texts that are less alike.");
  }
  static_cast<void>(NgramHasher(ngrams));
}

namespace detail {

// Longer bands are fewer and give fewer candidates, so they are as long as they can be while nine in ten
// pairs at the threshold itself share one.
Banding::Banding(double similarity) {
  if (similarity >= 1) return;
  rows_ = 1;
  while (rows_ < MinHash::kSlots && chance_of_sharing_a_band(similarity, rows_ + 1) >= 0.9) ++rows_;
  bands_ = MinHash::kSlots / rows_;
}

void Banding::write_signature(const MinHash& sketch, char* out) const {
  sketch.write_digest(out);
  for (std::size_t band = 0; band < bands_; ++band) {
    const std::string_view rows(reinterpret_cast<const char*>(&sketch.slots()[band * rows_]),
                                rows_ * sizeof(MinHash::Slots::value_type));
    store(out + start_of_tag(band), static_cast<Tag>(hash_bytes(rows)));
  }
}

std::size_t Banding::least_agreeing(double similarity) {
  const double by_chance = (1 - similarity) / 256;
  return static_cast<std::size_t>(std::ceil((similarity + by_chance) * MinHash::kSlots));
}

TextSigner::TextSigner(Memory& memory, const NearOptions& options)
    : hasher_(options.ngrams),
      banding_(options.similarity),
      ngrams_(memory),
      signature_(banding_.signature_size(), '\0') {}

std::string_view TextSigner::sign(std::string_view text) {
  if (banding_.bands() == 0) {
    store(signature_.data(), hash_whole_set(text));
  } else {
    banding_.write_signature(hasher_.sketch(text), signature_.data());
  }
  return signature_;
}

KeyHash TextSigner::hash_whole_set(std::string_view text) {
  std::size_t count = 0;
  hasher_.hash(text, [&](std::span<const std::uint64_t> hashes) {
    ngrams_.reserve((count + hashes.size()) * sizeof(std::uint64_t));
    std::copy(hashes.begin(), hashes.end(), &ngrams_.as<std::uint64_t>()[count]);
    count += hashes.size();
  });
  const auto all = ngrams_.as<std::uint64_t>().first(count);
  std::sort(all.begin(), all.end());
  const auto different = static_cast<std::size_t>(std::unique(all.begin(), all.end()) - all.begin());
  return hash_key({ngrams_.data(), different * sizeof(std::uint64_t)});
}

}  // namespace detail
}  // namespace rankfold

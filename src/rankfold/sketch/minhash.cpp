#include "rankfold/sketch/minhash.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "rankfold/base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/sketch/minhash.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::minhash::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kSlots = MinHash::kSlots;
constexpr std::size_t kMostLanes = 16;
using Words = hn::CappedTag<std::uint32_t, kMostLanes>;

// Set in the rank of a key that is away from its home slot.
constexpr std::uint32_t kAway = std::uint32_t{1} << 31;

// Away from home, a key ranks by the low half of its hash times the slot's factor, plus the high half.
constexpr auto kFactors = [] {
  MinHash::Slots factors{};
  for (std::size_t slot = 0; slot < kSlots; ++slot)
    factors[slot] = static_cast<std::uint32_t>(scramble(slot)) | 1;
  return factors;
}();

// Replaces each factor in two vectors of them by the least rank that it gives to a key.
HWY_INLINE void rank_away(std::span<const std::uint64_t> hashes, std::uint32_t* factors) {
  const Words tag;
  std::uint32_t* const more_factors = factors + hn::Lanes(tag);
  const auto first = hn::LoadU(tag, factors);
  const auto second = hn::LoadU(tag, more_factors);
  auto least_of_first = hn::Set(tag, ~std::uint32_t{0});
  auto least_of_second = least_of_first;
  for (const std::uint64_t& hash : hashes) {
    // A half that is loaded by itself is broadcast by the load.
    const char* const halves = reinterpret_cast<const char*>(&hash);
    const auto low = hn::Set(tag, load<std::uint32_t>(halves));
    const auto high = hn::Set(tag, load<std::uint32_t>(halves + sizeof(std::uint32_t)));
    least_of_first = hn::Min(least_of_first, hn::Add(hn::Mul(first, low), high));
    least_of_second = hn::Min(least_of_second, hn::Add(hn::Mul(second, low), high));
  }
  const auto away = hn::Set(tag, kAway);
  hn::StoreU(hn::Or(hn::ShiftRight<1>(least_of_first), away), tag, factors);
  hn::StoreU(hn::Or(hn::ShiftRight<1>(least_of_second), away), tag, more_factors);
}

void add_hashes(std::span<const std::uint64_t> hashes, MinHash::Slots& slots) {
  for (const std::uint64_t hash : hashes) {
    std::uint32_t& home = slots[hash % kSlots];
    home = std::min(home, static_cast<std::uint32_t>(hash >> 33));
  }

  const Words tag;
  std::array<std::uint8_t, kSlots> vacant;
  std::array<std::uint32_t, kSlots + (2 * kMostLanes)> ranks;
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < kSlots; ++slot) {
    vacant[count] = static_cast<std::uint8_t>(slot);
    ranks[count] = kFactors[slot];
    count += slots[slot] / kAway;
  }
  std::fill_n(&ranks[count], 2 * kMostLanes, 0);
  for (std::size_t at = 0; at < count; at += 2 * hn::Lanes(tag)) rank_away(hashes, &ranks[at]);
  for (std::size_t at = 0; at < count; ++at) slots[vacant[at]] = std::min(slots[vacant[at]], ranks[at]);
}

// The ranks of two keys may differ by the same amount in every slot, so they are mixed as in MurmurHash3.
void write_digest(const MinHash::Slots& slots, char* out) {
  const Words tag;
  const hn::RebindToSigned<Words> signed_tag;
  const hn::Rebind<std::uint8_t, Words> byte_tag;
  for (std::size_t slot = 0; slot < kSlots; slot += hn::Lanes(tag)) {
    auto mixed = hn::LoadU(tag, &slots[slot]);
    mixed = hn::Mul(hn::Xor(mixed, hn::ShiftRight<16>(mixed)), hn::Set(tag, 0x85EBCA6B));
    mixed = hn::Mul(hn::Xor(mixed, hn::ShiftRight<13>(mixed)), hn::Set(tag, 0xC2B2AE35));
    hn::StoreU(hn::DemoteTo(byte_tag, hn::BitCast(signed_tag, hn::ShiftRight<24>(mixed))), byte_tag,
               reinterpret_cast<std::uint8_t*>(out + slot));
  }
}

std::size_t count_agreeing(const std::uint8_t* digest, const std::uint8_t* other) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < kSlots; slot += hn::Lanes(tag))
    count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, digest + slot), hn::LoadU(tag, other + slot)));
  return count;
}

}  // namespace
}  // namespace rankfold::minhash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {
namespace minhash {
namespace {

HWY_EXPORT(add_hashes);
HWY_EXPORT(write_digest);
HWY_EXPORT(count_agreeing);

void add_to(MinHash::Slots& slots, std::span<const std::uint64_t> hashes) {
  HWY_DYNAMIC_DISPATCH(add_hashes)(hashes, slots);
}

void digest(const MinHash::Slots& slots, char* out) { HWY_DYNAMIC_DISPATCH(write_digest)(slots, out); }

std::size_t agreeing(const char* digest, const char* other) {
  return HWY_DYNAMIC_DISPATCH(count_agreeing)(reinterpret_cast<const std::uint8_t*>(digest),
                                              reinterpret_cast<const std::uint8_t*>(other));
}

}  // namespace
}  // namespace minhash

void MinHash::add_hashes(std::span<const std::uint64_t> hashes) { minhash::add_to(slots_, hashes); }

void MinHash::merge(const MinHash& other) {
  for (std::size_t slot = 0; slot < kSlots; ++slot) slots_[slot] = std::min(slots_[slot], other.slots_[slot]);
}

Similarity MinHash::similarity(const MinHash& other) const {
  std::size_t agreeing = 0;
  for (std::size_t slot = 0; slot < kSlots; ++slot) agreeing += slots_[slot] == other.slots_[slot] ? 1U : 0U;

  // Wilson's interval for a share of kSlots trials, widened by half a slot because the count is whole.
  static constexpr double kTrials = kSlots;
  const auto bound = [](double count, double deviations) {
    const double square = deviations * deviations;
    const double spread = std::sqrt((count * (kTrials - count) / kTrials) + (square / 4));
    return (count + (square / 2) + (deviations * spread)) / (kTrials + square);
  };
  const auto count = static_cast<double>(agreeing);
  return {.value = count / kTrials,
          .low = agreeing == 0 ? 0 : bound(count - 0.5, -1.96),
          .high = agreeing == kSlots ? 1 : bound(count + 0.5, 1.96)};
}

void MinHash::write_digest(char* out) const { minhash::digest(slots_, out); }

std::size_t MinHash::count_agreeing(const char* digest, const char* other) {
  return minhash::agreeing(digest, other);
}

MinHash MinHash::decode(std::string_view bytes) {
  if (bytes.size() != encoded_size()) {
    throw Error("a MinHash sketch has " + std::to_string(encoded_size()) + " bytes, but this one has " +
                std::to_string(bytes.size()) + ".");
  }
  MinHash sketch;
  sketch.slots_ = load<Slots>(bytes.data());
  return sketch;
}

}  // namespace rankfold
#endif

#include "rankfold/graph/build/ranked_bits.h"

// Compiled for each instruction set, most of which count bits in one instruction.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/graph/build/ranked_bits.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {
namespace {

void rank_each(const RankedBits::Word* words, std::span<const std::uint32_t> values, std::uint64_t* ranks) {
  for (const std::uint32_t value : values) {
    const RankedBits::Word& word = words[value / 64];
    *ranks++ = word.before + hwy::PopCount(word.bits & ((std::uint64_t{1} << (value % 64)) - 1));
  }
}

}  // namespace
}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {

HWY_EXPORT(rank_each);

void RankedBits::rank(std::span<const std::uint32_t> values, std::uint64_t* ranks) const {
  HWY_DYNAMIC_DISPATCH(rank_each)(words_.data(), values, ranks);
}

}  // namespace rankfold
#endif

#include "rankfold/text/wiki/marks.h"

#include <array>

#include "rankfold/text/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/text/wiki/marks.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "rankfold/text/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankfold::wikitext::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using scan::kBlock;
using V = rankfold::HWY_NAMESPACE::ByteVectors<kBlock>;

// Reads one byte past the block.
template <Markup kMarkup>
HWY_INLINE std::uint64_t block_marks(const char* block) {
  std::uint64_t marks = 0;
  for (std::size_t lane = 0; lane < kBlock; lane += V::lanes()) {
    const V::Vector bytes = V::load(block + lane);
    const V::Vector next = V::load(block + lane + 1);
    const V::Mask doubled = hn::Eq(bytes, next);
    const V::Mask before_slash = V::equal(next, '/');
    if constexpr (kMarkup == Markup::kStructure) {
      const V::Vector braces = hn::Or(bytes, V::splat('{' - '['));
      const V::Mask pairs = hn::And(doubled, hn::Or(V::equal(braces, '{'), V::equal(braces, '}')));
      marks |= V::to_bits(hn::Or(pairs, hn::AndNot(before_slash, V::equal(bytes, '<')))) << lane;
    } else {
      const V::Mask pairs = hn::Or(hn::And(doubled, hn::Or(V::equal(bytes, '\''), V::equal(bytes, '_'))),
                                   hn::And(before_slash, V::equal(bytes, ':')));
      const V::Mask singles = hn::Or(hn::Or(V::equal(bytes, '\n'), V::equal(bytes, '[')),
                                     hn::Or(V::equal(bytes, '<'), V::equal(bytes, '&')));
      const V::Mask own = hn::Or(V::equal(bytes, kLiteralStart), V::equal(bytes, kBarrier));
      marks |= V::to_bits(hn::Or(hn::Or(pairs, singles), own)) << lane;
    }
  }
  return marks;
}

template <Markup kMarkup>
HWY_INLINE void find_marks_of(std::string_view text, std::uint64_t* bits) {
  std::size_t start = 0;
  for (; start + kBlock < text.size(); start += kBlock) *bits++ = block_marks<kMarkup>(text.data() + start);
  std::array<char, kBlock + 1> tail{};
  text.copy(tail.data(), kBlock, start);
  *bits = block_marks<kMarkup>(tail.data());
}

void find_marks(std::string_view text, Markup markup, std::uint64_t* bits) {
  if (markup == Markup::kStructure) {
    find_marks_of<Markup::kStructure>(text, bits);
  } else {
    find_marks_of<Markup::kStyle>(text, bits);
  }
}

}  // namespace
}  // namespace rankfold::wikitext::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold::wikitext {

HWY_EXPORT(find_marks);

void Marks::find(std::string_view text, Markup markup) {
  const std::size_t last = text.size() / scan::kBlock;
  if (bits_.size() < last + 2) bits_.resize(last + 2);
  bits_[last] = 0;
  HWY_DYNAMIC_DISPATCH(find_marks)(text, markup, bits_.data());
  add(text.size());
}

}  // namespace rankfold::wikitext
#endif

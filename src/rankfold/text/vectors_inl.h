// What the vector kernels over bytes share. Highway compiles it once for each instruction set, and so it has
// a guard that toggles.
#if defined(RANKFOLD_TEXT_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKFOLD_TEXT_VECTORS_INL_H
#undef RANKFOLD_TEXT_VECTORS_INL_H
#else
#define RANKFOLD_TEXT_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
static_assert(std::endian::native == std::endian::little, "masks are stored into integers");

// Vectors of up to kMost bytes.
template <std::size_t kMost>
struct ByteVectors {
  using Tag = hn::CappedTag<std::uint8_t, kMost>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  static HWY_INLINE std::size_t lanes() { return hn::Lanes(Tag()); }
  static HWY_INLINE Vector splat(int byte) { return hn::Set(Tag(), static_cast<std::uint8_t>(byte)); }
  static HWY_INLINE Vector load(const char* bytes) {
    return hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(bytes));
  }
  static HWY_INLINE Mask equal(Vector bytes, int byte) { return hn::Eq(bytes, splat(byte)); }

  // Moves `first` to -128, so that one signed comparison tests both ends.
  static HWY_INLINE Mask in_range(Vector bytes, int first, int last) {
    const hn::RebindToSigned<Tag> tag;
    const auto moved = hn::BitCast(tag, hn::Add(bytes, splat(128 - first)));
    return hn::RebindMask(Tag(), hn::Lt(moved, hn::Set(tag, static_cast<std::int8_t>(last - first - 127))));
  }

  static HWY_INLINE std::uint64_t to_bits(Mask mask) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  }
};

}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

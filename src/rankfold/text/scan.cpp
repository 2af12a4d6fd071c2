#include "rankfold/text/scan.h"

#include <bit>
#include <cstring>

// The later AVX-512 packs 16-bit lanes in one step.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/text/scan.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "rankfold/text/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankfold::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using V = rankfold::HWY_NAMESPACE::ByteVectors<kBlock>;

// For each byte value, the positions of its set bits.
constexpr auto kBitPositions = [] {
  std::array<std::array<Offset, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (Offset bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// The last, partial block of a text, filled up with `filler` so that it can be loaded whole.
HWY_INLINE std::array<char, kBlock> padded_tail(std::string_view text, char filler) {
  std::array<char, kBlock> tail;
  tail.fill(filler);
  text.copy(tail.data(), kBlock, text.size() / kBlock * kBlock);
  return tail;
}

template <WordBytes kWordBytes>
HWY_INLINE void classify_as(std::string_view window, bool lower, char* copy, Classes& classes) {
  const std::size_t whole = window.size() / kBlock;
  const auto tail = padded_tail(window, ' ');
  const V::Vector case_bit = V::splat(lower ? 0x20 : 0);
  std::uint64_t any_lead = 0;
  for (std::size_t block = 0; block <= whole; ++block) {
    const char* source = block < whole ? window.data() + block * kBlock : tail.data();
    std::uint64_t word = 0;
    std::uint64_t apostrophe = 0;
    std::uint64_t lead = 0;
    for (std::size_t lane = 0; lane < kBlock; lane += V::lanes()) {
      const V::Vector bytes = V::load(source + lane);
      const auto letter = V::in_range(hn::Or(bytes, V::splat(0x20)), 'a', 'z');
      hn::StoreU(hn::Or(bytes, hn::IfThenElseZero(letter, case_bit)), V::Tag(),
                 reinterpret_cast<std::uint8_t*>(copy + block * kBlock + lane));
      lead |= V::to_bits(V::in_range(bytes, 0xC0, 0xFF)) << lane;
      if constexpr (kWordBytes == WordBytes::kAlphanumeric) {
        word |=
            V::to_bits(hn::Or(hn::Or(letter, V::in_range(bytes, '0', '9')), V::in_range(bytes, 0x80, 0xFF)))
            << lane;
        apostrophe |= V::to_bits(V::equal(bytes, '\'')) << lane;
      } else if constexpr (kWordBytes == WordBytes::kNotWhitespace) {
        word |= V::to_bits(hn::Not(hn::Or(V::equal(bytes, ' '), V::in_range(bytes, '\t', '\r')))) << lane;
      }
    }
    classes.word[block] = kWordBytes == WordBytes::kAny ? ~std::uint64_t{0} : word;
    classes.apostrophe[block] = apostrophe;
    classes.lead[block] = lead;
    any_lead |= lead;
  }
  classes.ascii = any_lead == 0;
}

void classify(std::string_view window, WordBytes word_bytes, bool lower, char* copy, Classes& classes) {
  switch (word_bytes) {
    case WordBytes::kAlphanumeric:
      return classify_as<WordBytes::kAlphanumeric>(window, lower, copy, classes);
    case WordBytes::kNotWhitespace:
      return classify_as<WordBytes::kNotWhitespace>(window, lower, copy, classes);
    case WordBytes::kAny:
      return classify_as<WordBytes::kAny>(window, lower, copy, classes);
  }
}

#if HWY_TARGET <= HWY_AVX3_DL && HWY_ARCH_X86
HWY_INLINE Offset* list_dense(std::uint64_t bits, std::size_t base, Offset* out) {
  constexpr std::size_t kHalf = kBlock / 2;
  const hn::FixedTag<Offset, kHalf> tag;
  for (std::size_t shift = 0; shift < kBlock; shift += kHalf) {
    const std::uint64_t half = static_cast<std::uint32_t>(bits >> shift);
    const auto offsets = hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<Offset>(base + shift)));
    hn::StoreU(hn::CompressBits(offsets, reinterpret_cast<const std::uint8_t*>(&half)), tag, out);
    out += hwy::PopCount(half);
  }
  return out;
}
constexpr bool kDenseIsCheap = true;
#else
constexpr bool kDenseIsCheap = false;
// Takes eight table steps whatever the bits are, so no branch is mispredicted.
HWY_INLINE Offset* list_dense(std::uint64_t bits, std::size_t base, Offset* out) {
  const hn::CappedTag<Offset, 8> tag;
  auto offset = hn::Set(tag, static_cast<Offset>(base));
  HWY_UNROLL(8)
  for (unsigned shift = 0; shift < kBlock; shift += 8) {
    const std::uint64_t byte = bits >> shift & 0xFF;
    for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(tag)) {
      hn::StoreU(hn::Add(hn::LoadU(tag, kBitPositions[byte].data() + lane), offset), tag, out + lane);
    }
    out += hwy::PopCount(byte);
    offset = hn::Add(offset, hn::Set(tag, 8));
  }
  return out;
}
#endif

// Writes kSteps positions whether there are that many or not, for the same reason.
template <int kSteps>
HWY_INLINE Offset* list_sparse(std::uint64_t bits, std::size_t base, Offset* out) {
  Offset* const end = out + hwy::PopCount(bits);
  do {
    HWY_UNROLL(8)
    for (int step = 0; step < kSteps; ++step) {
      *out++ = static_cast<Offset>(base + static_cast<std::size_t>(std::countr_zero(bits)));
      bits &= bits - 1;
    }
  } while (bits != 0);
  return end;
}

std::size_t list_bits(const Bitmap& bitmap, std::size_t size, Offset* positions) {
  const std::size_t blocks = block_count(size);
  std::size_t count = 0;
  for (std::size_t block = 0; block < blocks; ++block) count += hwy::PopCount(bitmap[block]);
  // Long lines leave most blocks empty.
  if (count <= blocks / 8) {
    for (std::size_t block = 0; block < blocks; ++block) {
      for (std::uint64_t bits = bitmap[block]; bits != 0; bits &= bits - 1)
        *positions++ =
            static_cast<Offset>((block * kBlock) + static_cast<std::size_t>(std::countr_zero(bits)));
    }
    return count;
  }
  for (std::size_t block = 0; block < blocks; ++block) {
    if (!kDenseIsCheap && count <= 3 * blocks) {
      positions = list_sparse<4>(bitmap[block], block * kBlock, positions);
    } else if (!kDenseIsCheap && count <= 6 * blocks) {
      positions = list_sparse<8>(bitmap[block], block * kBlock, positions);
    } else {
      positions = list_dense(bitmap[block], block * kBlock, positions);
    }
  }
  return count;
}

std::size_t find_runs(const Classes& classes, std::size_t size, Offset* bounds) {
  const std::size_t blocks = block_count(size);
  Offset* out = bounds;
  std::uint64_t word_before = 0;
  std::uint64_t run_before = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::uint64_t word = classes.word[block];
    const std::uint64_t next = block + 1 < blocks ? classes.word[block + 1] : 0;
    const std::uint64_t between = (word << 1 | word_before) & (word >> 1 | next << 63);
    const std::uint64_t run = word | (classes.apostrophe[block] & between);
    out = list_dense(run ^ (run << 1 | run_before), block * kBlock, out);
    word_before = word >> 63;
    run_before = run >> 63;
  }
  return static_cast<std::size_t>(out - bounds) / 2;
}

// `after_cr` carries from block to block whether the last byte was a CR.
HWY_INLINE std::uint64_t break_bits(const char* block, char also, std::uint64_t& after_cr) {
  std::uint64_t cr = 0;
  std::uint64_t lf = 0;
  std::uint64_t other = 0;
  for (std::size_t lane = 0; lane < kBlock; lane += V::lanes()) {
    const V::Vector bytes = V::load(block + lane);
    cr |= V::to_bits(V::equal(bytes, '\r')) << lane;
    lf |= V::to_bits(V::equal(bytes, '\n')) << lane;
    other |= V::to_bits(V::equal(bytes, also)) << lane;
  }
  const std::uint64_t second_halves = lf & (cr << 1 | after_cr);
  after_cr = cr >> 63;
  return (cr | lf | other) & ~second_halves;
}

std::size_t find_breaks(std::string_view window, char also, Offset* positions) {
  const std::size_t whole = window.size() / kBlock;
  Bitmap breaks;
  std::uint64_t after_cr = 0;
  for (std::size_t block = 0; block < whole; ++block) {
    breaks[block] = break_bits(window.data() + block * kBlock, also, after_cr);
  }
  breaks[whole] = break_bits(padded_tail(window, '\0').data(), also, after_cr);
  return list_bits(breaks, window.size(), positions);
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  std::uint64_t after_cr = 0;
  for (std::size_t start = 0; start + kBlock <= text.size(); start += kBlock) {
    count += hwy::PopCount(break_bits(text.data() + start, '\n', after_cr));
  }
  return count + hwy::PopCount(break_bits(padded_tail(text, '\0').data(), '\n', after_cr));
}

std::size_t skip_ascii(std::string_view text) {
  std::size_t start = 0;
  for (; start + kBlock <= text.size(); start += kBlock) {
    V::Vector all = hn::Zero(V::Tag());
    for (std::size_t lane = 0; lane < kBlock; lane += V::lanes()) {
      all = hn::Or(all, V::load(text.data() + start + lane));
    }
    if (!hn::AllFalse(V::Tag(), V::in_range(all, 0x80, 0xFF))) break;
  }
  return start;
}

}  // namespace
}  // namespace rankfold::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold::scan {

HWY_EXPORT(classify);
HWY_EXPORT(find_runs);
HWY_EXPORT(list_bits);
HWY_EXPORT(find_breaks);
HWY_EXPORT(count_line_ends);
HWY_EXPORT(skip_ascii);

void classify(std::string_view window, WordBytes word_bytes, bool lower, char* copy, Classes& classes) {
  HWY_DYNAMIC_DISPATCH(classify)(window, word_bytes, lower, copy, classes);
}

std::size_t find_runs(const Classes& classes, std::size_t size, Offset* bounds) {
  return HWY_DYNAMIC_DISPATCH(find_runs)(classes, size, bounds);
}

std::size_t list_bits(const Bitmap& bitmap, std::size_t size, Offset* positions) {
  return HWY_DYNAMIC_DISPATCH(list_bits)(bitmap, size, positions);
}

std::size_t find_breaks(std::string_view window, char also, Offset* positions) {
  return HWY_DYNAMIC_DISPATCH(find_breaks)(window, also, positions);
}

std::uint64_t count_line_ends(std::string_view text) { return HWY_DYNAMIC_DISPATCH(count_line_ends)(text); }

std::size_t skip_ascii(std::string_view text) { return HWY_DYNAMIC_DISPATCH(skip_ascii)(text); }

}  // namespace rankfold::scan
#endif

#include "rankfold/table/formats/csv/marks.h"

#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/table/formats/csv/marks.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "rankfold/text/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {
namespace {

using Bits = std::uint64_t;
using scan::kBlock;

// What the last byte of one block means for the first of the next; each is 0 or 1.
struct Carries {
  Bits start;
  Bits cr;
  Bits inside;
  Bits closed;
  Bits escaped;
};

struct Tally {
  std::size_t line_ends = 0;
  Bits others = 0;
};

HWY_INLINE Bits find(const char* block, char byte) {
  using V = ByteVectors<kBlock>;
  Bits found = 0;
  for (std::size_t lane = 0; lane < kBlock; lane += V::lanes())
    found |= V::to_bits(V::equal(V::load(block + lane), byte)) << lane;
  return found;
}

// Sets each bit that has an odd number of set bits at or below it.
HWY_INLINE Bits running_parity(Bits bits) {
  HWY_UNROLL(6)
  for (unsigned shift = 1; shift < kBlock; shift *= 2) bits ^= bits << shift;
  return bits;
}

// The bytes that follow an odd number of backslashes.
HWY_INLINE Bits find_escaped(const char* block, std::size_t last, Bits& carry) {
  Bits escapes = 0;
  for (Bits rest = find(block, '\\') & ~carry; rest != 0;) {
    const Bits first = rest & (0 - rest);
    escapes |= first;
    rest &= ~(first | first << 1);
  }
  return escapes << 1 | std::exchange(carry, escapes >> last & 1);
}

// `last` is the index of the block's last byte that counts.
HWY_INLINE Bits mark_block(const char* block, std::size_t last, Dialect dialect, Carries& carries,
                           Tally& tally) {
  const Bits cr = find(block, '\r');
  const Bits lf = find(block, '\n');
  Bits ends = find(block, dialect.separator) | cr | lf;
  if (HWY_UNLIKELY(dialect.runs)) ends |= find(block, '\t');
  Bits quotes = dialect.quoted ? find(block, '"') : 0;
  Bits marks = ends & ~(lf & (cr << 1 | carries.cr));
  Bits starts = ends << 1 | carries.start;
  Bits before_starts = ends;
  if (HWY_UNLIKELY(dialect.leading_spaces)) {
    // The addition carries a start through the run of spaces that it begins.
    const Bits spaces = find(block, ' ');
    starts |= ((starts & spaces) + spaces) ^ spaces;
    before_starts |= starts & spaces;
  }
  carries.cr = cr >> last & 1;
  carries.start = before_starts >> last & 1;
  if ((quotes | carries.inside | carries.closed) == 0) {
    tally.line_ends += hwy::PopCount(marks & (cr | lf));
    return marks;
  }

  Bits escaped = 0;
  if (HWY_UNLIKELY(dialect.backslash)) {
    escaped = find_escaped(block, last, carries.escaped) & (quotes | find(block, '\\'));
    quotes &= ~escaped;
  }
  // Take every quote to open or close a field, and drop the first that opens one where it may not.
  for (;;) {
    const Bits inside = running_parity(quotes) ^ (0 - carries.inside);
    const Bits closing = quotes & ~inside;
    const Bits after_closing = closing << 1 | carries.closed;
    const Bits stray = quotes & inside & ~(starts | after_closing);
    if (HWY_LIKELY(stray == 0)) {
      carries.inside = inside >> last & 1;
      carries.closed = closing >> last & 1;
      carries.escaped &= carries.inside;
      marks = (marks & ~inside) | after_closing | (escaped & inside);
      tally.line_ends += hwy::PopCount(marks & (cr | lf));
      tally.others |= marks & ~ends;
      return marks;
    }
    quotes ^= stray & (0 - stray);
  }
}

FieldState mark_window(std::string_view window, Dialect dialect, FieldState state, scan::Bitmap& marks,
                       MarkCounts* counts) {
  Tally tally;
  const auto is = [state](FieldState other) { return state == other ? Bits{1} : Bits{0}; };
  Carries carries{.start = is(FieldState::kStart) | is(FieldState::kAfterCr),
                  .cr = is(FieldState::kAfterCr),
                  .inside = is(FieldState::kQuoted) | is(FieldState::kEscaped),
                  .closed = is(FieldState::kAfterQuote),
                  .escaped = dialect.backslash ? is(FieldState::kEscaped) : 0};
  const std::size_t whole = window.size() / kBlock;
  for (std::size_t block = 0; block < whole; ++block) {
    marks[block] = mark_block(window.data() + (block * kBlock), kBlock - 1, dialect, carries, tally);
  }
  marks[whole] = 0;
  std::array<char, kBlock> tail{};
  if (const std::size_t size = window.copy(tail.data(), kBlock, whole * kBlock); size != 0) {
    marks[whole] = mark_block(tail.data(), size - 1, dialect, carries, tally) & ((Bits{1} << size) - 1);
  }
  if (counts != nullptr) *counts = {tally.line_ends, tally.others != 0};
  if (carries.inside != 0) return carries.escaped != 0 ? FieldState::kEscaped : FieldState::kQuoted;
  if (carries.closed != 0) return FieldState::kAfterQuote;
  if (carries.cr != 0) return FieldState::kAfterCr;
  return carries.start != 0 ? FieldState::kStart : FieldState::kPlain;
}

}  // namespace
}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {

HWY_EXPORT(mark_window);

FieldState mark_fields(std::string_view window, const Dialect& dialect, FieldState state, scan::Bitmap& marks,
                       MarkCounts* counts) {
  return HWY_DYNAMIC_DISPATCH(mark_window)(window, dialect, state, marks, counts);
}

}  // namespace rankfold
#endif

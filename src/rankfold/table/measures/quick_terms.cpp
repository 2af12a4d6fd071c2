// A first loop gathers the cells' bytes into arrays. The arithmetic on those has no branches, and the
// compiler makes vector code of it for each instruction set.
#include "rankfold/table/measures/quick_terms.h"

#include <array>
#include <limits>

#include "rankfold/table/cell.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/table/measures/quick_terms.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {
namespace {

template <class T>
using Gathered = std::array<T, CellColumn::kMostCells>;

// make(row, coefficient, scale) returns zero if the row has such a number.
template <class Make>
HWY_INLINE TagSet make_terms(std::size_t count, Term* HWY_RESTRICT terms, Make make) {
  TagSet tags = 0;
  for (std::size_t row = 0; row < count; ++row) {
    std::int64_t coefficient = 0;
    std::uint64_t scale = 0;
    const std::uint64_t kept = make(row, coefficient, scale) == 0 ? ~std::uint64_t{0} : 0;
    const std::uint64_t tag = (scale + Term::kWhole) & kept;
    terms[row].word =
        static_cast<std::int64_t>(((static_cast<std::uint64_t>(coefficient) << 8) & kept) | tag);
    // GCC makes no vectors of a constant that is shifted.
    tags |= (kept >> 63 | ~kept >> 63) << tag;
  }
  return tags;
}

template <std::size_t kBytes>
HWY_INLINE TagSet make_text_terms(CellColumn cells, char mark, Term* terms) {
  Gathered<std::uint64_t> heads;
  Gathered<std::uint64_t> tails;
  Gathered<std::uint64_t> sizes;
  for (std::size_t row = 0; row < cells.size; ++row) {
    const ShortText text = ShortText::of<kBytes>(cells[row]);
    if constexpr (kBytes > 8) heads[row] = text.head;
    tails[row] = text.tail;
    sizes[row] = text.size;
  }
  return make_terms(cells.size, terms, [&](std::size_t row, std::int64_t& coefficient, std::uint64_t& scale) {
    return ShortText{kBytes > 8 ? heads[row] : 0, tails[row], sizes[row]}.read<kBytes>(mark, coefficient,
                                                                                       scale);
  });
}

TagSet text_terms(CellColumn cells, char mark, bool is_long, Term* terms) {
  return is_long ? make_text_terms<16>(cells, mark, terms) : make_text_terms<8>(cells, mark, terms);
}

template <class Float>
HWY_INLINE TagSet make_float_terms(CellColumn cells, unsigned scale, Term* terms) {
  Gathered<Float> values;
  for (std::size_t row = 0; row < cells.size; ++row) {
    const std::string_view cell = cells[row];
    values[row] = HWY_LIKELY(cell.size() == sizeof(Float)) ? load<Float>(cell.data())
                                                           : std::numeric_limits<Float>::quiet_NaN();
  }
  const auto power = static_cast<double>(kPowersOfTen[scale]);
  return make_terms(cells.size, terms,
                    [&](std::size_t row, std::int64_t& coefficient, std::uint64_t& own_scale) {
                      own_scale = scale;
                      return is_short_number(values[row], power, coefficient) ? 0 : 1;
                    });
}

TagSet float_terms(CellColumn cells, unsigned scale, Term* terms) {
  return cells[0].size() == sizeof(float) && scale <= kMostExactScale<float>
             ? make_float_terms<float>(cells, scale, terms)
             : make_float_terms<double>(cells, scale, terms);
}

}  // namespace
}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {

HWY_EXPORT(text_terms);
HWY_EXPORT(float_terms);

TagSet terms_of_texts(CellColumn cells, char mark, bool is_long, Term* terms) {
  return HWY_DYNAMIC_DISPATCH(text_terms)(cells, mark, is_long, terms);
}

TagSet terms_of_floats(CellColumn cells, unsigned scale, Term* terms) {
  return HWY_DYNAMIC_DISPATCH(float_terms)(cells, scale, terms);
}

// These two have too little arithmetic to pay for a second loop.
TagSet terms_of_integers(CellColumn cells, Term* terms) {
  TagSet tags = TagSet{1} << Term::kWhole;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < cells.size; ++row) {
    const std::string_view cell = cells[row];
    const auto value = HWY_LIKELY(cell.size() == sizeof(std::int64_t))
                           ? load<std::int64_t>(cell.data())
                           : std::numeric_limits<std::int64_t>::max();
    terms[row] = Term::of(value, Term::kWhole);
    if (HWY_UNLIKELY(terms[row].payload() != value)) {
      terms[row] = {};
      tags |= TagSet{1} << Term::kEmpty;
    }
  }
  return tags;
}

TagSet terms_of_packed_decimals(CellColumn cells, Term* terms) {
  TagSet tags = 0;
  for (std::size_t row = 0; row < cells.size; ++row) {
    const std::string_view cell = cells[row];
    Term term;
    if (is_packed_decimal(cell)) [[likely]] {
      const PackedDecimal packed = unpack_decimal(cell);
      const ShortNumber number{packed.coefficient, packed.scale};
      term = Term::of(number);
      if (term.payload() != number.coefficient || number.scale > Term::kMostScale) [[unlikely]]
        term = {};
    }
    terms[row] = term;
    tags |= TagSet{1} << term.tag();
  }
  return tags;
}

}  // namespace rankfold
#endif

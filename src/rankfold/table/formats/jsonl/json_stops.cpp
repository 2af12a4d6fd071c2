#include "rankfold/table/formats/jsonl/json_stops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/table/formats/jsonl/json_stops.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "rankfold/text/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {
namespace {

void mark_stops(std::string_view line, JsonStops& stops) {
  using V = ByteVectors<scan::kBlock>;
  const std::size_t last = line.size() / scan::kBlock;
  for (std::size_t block = 0; block <= last; ++block) {
    std::uint64_t in_string = block == last ? ~std::uint64_t{0} << (line.size() % scan::kBlock) : 0;
    std::uint64_t in_word = in_string;
    for (std::size_t lane = 0; lane < scan::kBlock; lane += V::lanes()) {
      const V::Vector bytes = V::load(line.data() + (block * scan::kBlock) + lane);
      const auto marks = hn::Or(V::equal(bytes, '"'), V::equal(bytes, '\\'));
      const auto signs = hn::Or(V::equal(bytes, '+'), V::in_range(bytes, '-', '.'));
      const auto letters = V::in_range(hn::Or(bytes, V::splat(0x20)), 'a', 'z');
      in_string |= V::to_bits(hn::Or(marks, V::in_range(bytes, 0, ' ' - 1))) << lane;
      in_word |= V::to_bits(hn::Not(hn::Or(hn::Or(signs, letters), V::in_range(bytes, '0', '9')))) << lane;
    }
    stops.in_string[block] = in_string;
    stops.in_word[block] = in_word;
  }
}

}  // namespace
}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {

HWY_EXPORT(mark_stops);

void mark_json_stops(std::string_view line, JsonStops& stops) {
  HWY_DYNAMIC_DISPATCH(mark_stops)(line, stops);
}

}  // namespace rankfold
#endif

// Warns of keys that would meet but for the spaces around them or the spelling of a number: 1 and 1.0.
//
// A key's plain form has neither. The right side is read first, and each of a fixed number of buckets keeps
// the plain form with the least hash, so the sample is the same on any ranks. Left keys are then looked up
// in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/text/integer_ids.h"

namespace rankfold {

struct Context;
class Step;

class NearKeys {
 public:
  using Key = std::span<const std::string_view>;

  explicit NearKeys(Context& context);

  // `join` is the step to which the keys go.
  static void watch(std::shared_ptr<NearKeys> keys, Step& join);

  void add_right(Key key);
  void add_left(Key key) {
    for (const std::string_view cell : key) {
      // A small integer is the commonest kind of key, and a plain one.
      if (may_be_unplain(cell) && small_integer_of_cell(cell) == kNotSmallInteger) return look_up(key);
    }
    if (right_has_unplain_) look_up(key);
  }

 private:
  struct Hashes {
    std::uint64_t plain = 0;
    std::uint64_t spelling = 0;
  };

  static bool may_be_unplain(std::string_view cell) {
    return !cell.empty() && (cell.front() <= '9' || cell.back() <= ' ');
  }
  static Hashes hashes_of(Key key);

  void look_up(Key key);
  void clear();
  // Both are collective.
  void agree_on_sample();
  void report();

  Context& context_;
  // For each bucket: the plain form's hash, and the least and greatest hash of its spellings.
  std::vector<std::uint64_t> plain_, least_, greatest_;
  std::vector<std::string> texts_;  // The least spelling, on the ranks that have read it.
  bool right_has_unplain_ = false;
  std::optional<std::pair<std::size_t, std::string>> first_miss_;  // Its bucket, and the left key.
};

}  // namespace rankfold

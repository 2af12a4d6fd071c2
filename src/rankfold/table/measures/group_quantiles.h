// The quantiles of one column in one group of rows, interpolated as SQL's quantile_cont does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/base/big_decimal.h"
#include "rankfold/runtime/context.h"
#include "rankfold/table/measures/layout.h"
#include "rankfold/table/measures/ordinal_search.h"

namespace rankfold {

// Each quantile lies between two neighbours in the order of the values.
class Neighbours {
 public:
  // For a group of `count` values, of which there is at least one.
  void ask(std::span<const MeasureLayout::Quantile> quantiles, std::uint64_t count);
  // The values of these are to be set.
  std::span<WantedOrdinal> wanted() { return wanted_; }
  OrdinalSearch search_in(std::unique_ptr<OrdinalList> list);

  BigDecimal quantile(std::size_t index) const;

 private:
  std::vector<WantedOrdinal> wanted_;  // Two for each quantile.
  std::vector<ShortNumber> weights_;   // Of the second.
};

// All values of a group, on one rank. A few are sorted, and more are searched.
class GroupValues {
 public:
  explicit GroupValues(Context& context);
  GroupValues(const GroupValues&) = delete;
  GroupValues& operator=(const GroupValues&) = delete;

  // Takes whole ordinals.
  void add(std::string_view bytes);
  // Ends the group. The result is valid until the next call.
  const Neighbours& finish(std::span<const MeasureLayout::Quantile> quantiles);

 private:
  void sort_words();
  void sort_ordinals();

  Context& context_;
  std::size_t most_bytes_;
  Buffer few_;
  std::size_t size_ = 0;
  std::unique_ptr<OrdinalList> many_;  // Once `few_` is full.
  std::uint64_t count_ = 0;
  Buffer whole_ordinals_;
  Neighbours neighbours_;
};

}  // namespace rankfold

#include "rankfold/sketch/count_min_budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/base/units.h"
#include "rankfold/sketch/heavy_hitters.h"

namespace rankfold {
namespace {

constexpr std::size_t kBeyondBudget = 40 * kMiB;
// Merging and reporting a sketch copies its keys so many times.
constexpr std::size_t kKeyCopies = 4;
// The ranks collect the best keys, which takes three times their size out of half of the budget.
constexpr std::size_t kBudgetToCollect = 6;

std::size_t counter_bytes(const SketchInfo& info) {
  return CountMin::kDepth * info.width * sizeof(std::uint64_t);
}

std::size_t usual_key_bytes(const SketchInfo& info) {
  // Counters take no memory until they are used.
  return HeavyHitters(info.width, info.rows).heap_bytes() - counter_bytes(info);
}

// What so many sketches come to, if the keys of each take `keys` bytes.
std::size_t enough_for(std::size_t counters, std::size_t sketches, std::size_t keys) {
  return std::max(counters + ((sketches + kKeyCopies) * keys), (kBudgetToCollect * keys) + kBeyondBudget);
}

// `bytes` is what the sketches need now, and `enough` what they may come to.
void require_for_sketches(const Memory& memory, std::size_t bytes, std::size_t enough,
                          std::string_view remedy) {
  if (bytes <= memory.limit() + kBeyondBudget) return;
  enough = std::max(enough, bytes);
  throw Error(fmt::format(
      "the Count-Min sketches need up to {} on each rank, which a budget of {} cannot give. Pass --memory "
      "{}M or more, or {}.",
      format_bytes(enough), format_bytes(memory.limit()), divide_up(enough - kBeyondBudget, kMiB), remedy));
}

}  // namespace

CountMinBudget::CountMinBudget(Memory& memory, const SketchInfo& info, std::size_t sketches,
                               std::size_t copies)
    : memory_(memory),
      counters_(sketches * counter_bytes(info)),
      copied_counters_(copies * counter_bytes(info)),
      keys_(sketches),
      lease_(memory) {
  require_for_sketches(memory, counters_ + copied_counters_,
                       enough_for(counters_ + copied_counters_, sketches, usual_key_bytes(info)),
                       "build them with a lower --width");
  lease_.resize(counters_);
}

void CountMinBudget::note_keys(std::size_t sketch, std::size_t held, std::size_t most) {
  if (held <= keys_[sketch]) return;
  all_keys_ += held - std::exchange(keys_[sketch], held);
  largest_keys_ = std::max(largest_keys_, held);
  require_for_sketches(memory_, counters_ + copied_counters_ + all_keys_ + (kKeyCopies * largest_keys_),
                       enough_for(counters_ + copied_counters_, keys_.size(), std::max(most, largest_keys_)),
                       "lower -n or --width");
  lease_.resize(counters_ + all_keys_);
}

std::size_t CountMinBudget::for_keys(const SketchInfo& info, std::size_t sketches, std::size_t copies,
                                     std::size_t longest) {
  const std::size_t keys = HeavyHitters(info.width, info.rows).most_key_bytes(longest);
  return enough_for((sketches + copies) * counter_bytes(info), sketches, keys) - kBeyondBudget;
}

SavedCountMinBudget::SavedCountMinBudget(const Memory& memory, const SketchInfo& info, Use use,
                                         std::span<const File> files)
    : memory_(memory), counters_(counter_bytes(info)) {
  // A sketch is one record. A report copies the keys that it lists, and a query drops them.
  switch (use) {
    case Use::kQuery:
      counter_copies_ = files.front().sketches + 2;
      key_copies_ = 2;
      break;
    case Use::kShow:
      counter_copies_ = 4;
      key_copies_ = 6;
      break;
    case Use::kMerge:
      counter_copies_ = key_copies_ = 8;
      break;
  }
  // Merging adds long keys up, but keeps the number of usual ones within bounds.
  const std::size_t usual = usual_key_bytes(info);
  std::size_t largest = 0;
  std::size_t long_keys = 0;
  for (const File& file : files) {
    const std::size_t keys = file.bytes - std::min(file.bytes, file.sketches * counters_);
    largest = std::max(largest, keys);
    all_keys_ += keys;
    if (keys > usual) long_keys += keys;
  }
  require(largest, std::min(all_keys_, long_keys + (2 * usual)));
}

void SavedCountMinBudget::check_merge(std::size_t a, std::size_t b) const {
  require(a + b - std::min(a + b, 2 * counters_), all_keys_);
}

void SavedCountMinBudget::require(std::size_t keys, std::size_t most_keys) const {
  const std::size_t counters = counter_copies_ * counters_;
  require_for_sketches(
      memory_, counters + (key_copies_ * keys), counters + (key_copies_ * most_keys),
      key_copies_ * keys > counters ? "build them with a lower -n" : "build them with a lower --width");
}

}  // namespace rankfold

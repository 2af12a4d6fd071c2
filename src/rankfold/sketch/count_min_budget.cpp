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

std::size_t counter_bytes(const SketchInfo& info) {
  return CountMin::kDepth * info.width * sizeof(std::uint64_t);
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

void CountMinBudget::check(const Memory& memory, const SketchInfo& info, std::size_t sketches,
                           std::size_t copies) {
  const std::size_t counters = (sketches + copies) * counter_bytes(info);
  // Counters take no memory until they are used.
  const std::size_t usual_keys = HeavyHitters(info.width, info.rows).heap_bytes() - counter_bytes(info);
  require_for_sketches(memory, counters, counters + ((sketches + kKeyCopies) * usual_keys),
                       "build them with a lower --width");
}

CountMinBudget::CountMinBudget(Memory& memory, const SketchInfo& info, std::size_t sketches,
                               std::size_t copies)
    : memory_(memory),
      counters_(sketches * counter_bytes(info)),
      copied_counters_(copies * counter_bytes(info)),
      keys_(sketches),
      lease_(memory) {
  check(memory, info, sketches, copies);
  lease_.resize(counters_);
}

void CountMinBudget::note_keys(std::size_t sketch, std::size_t held, std::size_t most) {
  if (held <= keys_[sketch]) return;
  all_keys_ += held - std::exchange(keys_[sketch], held);
  largest_keys_ = std::max(largest_keys_, held);
  const std::size_t fixed = counters_ + copied_counters_;
  require_for_sketches(memory_, fixed + all_keys_ + (kKeyCopies * largest_keys_),
                       fixed + ((keys_.size() + kKeyCopies) * std::max(most, largest_keys_)),
                       "lower -n or --width");
  lease_.resize(counters_ + all_keys_);
}

}  // namespace rankfold

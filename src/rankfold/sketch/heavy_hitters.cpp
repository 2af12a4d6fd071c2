// A key is remembered once its upper bound passes the threshold, and forgetting a key raises the threshold to
// its upper bound. So a key that is not remembered has a count of at most the threshold, and one that neither
// of two sketches remembers has at most the sum of theirs.
#include "rankfold/sketch/heavy_hitters.h"

#include <bit>
#include <utility>

#include "rankfold/sketch/packing.h"

namespace rankfold {
namespace {

// About what a remembered key takes beside its text.
constexpr std::size_t kCandidateBytes = 64;

}  // namespace

HeavyHitters::HeavyHitters(std::uint64_t width, std::uint64_t rows)
    : capacity_(std::max({width / 32, 8 * std::min(rows, kGiB), std::uint64_t{64}})),
      least_keys_(2 * std::clamp<std::uint64_t>(rows, 1, kGiB)),
      counts_(width) {
  rebuild();
}

// Up to twice as many bytes of keys are held.
std::size_t HeavyHitters::key_allowance() const {
  constexpr std::size_t kUsualKey = 256;
  return std::max<std::size_t>(std::min(capacity_, 8 * kGiB) * kUsualKey, kMiB);
}

std::size_t HeavyHitters::most_key_bytes(std::size_t longest) const {
  const std::size_t text = (2 * std::max(key_allowance(), least_keys_ * longest)) + longest;
  return std::min(text, ((2 * capacity_) + 1) * longest) + (2 * capacity_ * kCandidateBytes);
}

bool HeavyHitters::has_room(std::size_t keys, std::size_t bytes) const {
  return keys <= least_keys_ || bytes <= key_allowance();
}

// Once keys have been forgotten for their length, those that tie with them are still looked at. So the same
// ones of many equally rare keys are listed, whatever their order.
void HeavyHitters::count_long(std::string_view key, std::uint64_t hash, std::uint64_t weight) const {
  constexpr std::size_t kVeryLong = kKiB;
  count(key, hash, weight);
  if (kept_bytes_ != 0 && key.size() > kVeryLong && weight != 0 && counts_.upper_bound(hash) == threshold_)
    remember(key, hash);
}

void HeavyHitters::forget_long_keys() const {
  update_bounds();
  std::sort(candidates_.begin(), candidates_.end());
  std::size_t kept = 0;
  kept_bytes_ = 0;
  while (kept < candidates_.size() && has_room(kept + 1, kept_bytes_ + candidates_[kept].key.size()))
    kept_bytes_ += candidates_[kept++].key.size();
  kept_bytes_ = std::max(kept_bytes_, key_allowance());
  if (kept < candidates_.size()) threshold_ = std::max(threshold_, candidates_[kept].high);
  candidates_.resize(kept);
  rebuild();
}

HeavyHitters::Slot& HeavyHitters::find(std::uint64_t hash) const {
  std::size_t slot = hash & (slots_.size() - 1);
  while (slots_[slot].hash != 0 && slots_[slot].hash != hash) slot = (slot + 1) & (slots_.size() - 1);
  return slots_[slot];
}

void HeavyHitters::remember(std::string_view key, std::uint64_t hash) const {
  if (std::exchange(find(hash).hash, hash) == hash) return;
  key_bytes_ += key.size();
  longest_key_ = std::max(longest_key_, key.size());
  if (const std::size_t held = key_bytes_ + (candidates_.size() * kCandidateBytes);
      watcher_ && held > watched_bytes_) {
    watched_bytes_ = held + (held / 32);
    watcher_(held, most_key_bytes(longest_key_));
  }
  candidates_.push_back({0, hash, std::string(key)});
  if (candidates_.size() > std::min(2 * capacity_, slots_.size() / 2)) rebuild();
  if (key_bytes_ > 2 * std::max(key_allowance(), kept_bytes_)) forget_long_keys();
}

void HeavyHitters::flush_pending() const {
  for (Slot& slot : slots_) {
    if (slot.pending != 0) counts_.raise(slot.hash, std::exchange(slot.pending, 0));
  }
}

void HeavyHitters::update_bounds() const {
  flush_pending();
  for (Candidate& candidate : candidates_) candidate.high = counts_.upper_bound(candidate.hash);
}

// Makes room in the slots, by growing or by forgetting all but the best.
void HeavyHitters::rebuild() const {
  update_bounds();
  const auto place = [&](std::size_t index) {
    return candidates_.begin() + static_cast<std::ptrdiff_t>(index);
  };
  if (candidates_.size() > 2 * capacity_) {
    std::nth_element(place(0), place(capacity_), candidates_.end());
    threshold_ = std::max(threshold_, candidates_[capacity_].high);
    candidates_.resize(capacity_);
  }
  // The most frequent go first, to get the slots that count() looks at.
  std::nth_element(place(0), place(candidates_.size() / 8), candidates_.end());
  slots_.assign(std::max({std::bit_ceil(4 * candidates_.size()), slots_.size(), kLeastSlots}), {});
  key_bytes_ = 0;
  for (const Candidate& candidate : candidates_) {
    find(candidate.hash).hash = candidate.hash;
    key_bytes_ += candidate.key.size();
  }
}

void HeavyHitters::settle() const {
  for (Waiting& waiting : queue_) {
    count(waiting);
    waiting.weight = 0;
  }
  flush_pending();
}

void HeavyHitters::rank() const {
  settle();
  update_bounds();
  std::sort(candidates_.begin(), candidates_.end());
}

const CountMin& HeavyHitters::counts() const {
  settle();
  return counts_;
}

std::uint64_t HeavyHitters::threshold() const {
  settle();
  return threshold_;
}

void HeavyHitters::merge(const HeavyHitters& other) {
  settle();
  counts_.merge(other.counts());
  capacity_ = std::max(capacity_, other.capacity_);
  threshold_ += other.threshold_;
  for (const Candidate& candidate : other.candidates_) remember(candidate.key, candidate.hash);
}

void HeavyHitters::merge_all(const CountMin::Sum& sum, const Best& best, const BestSizes& best_sizes) {
  settle();
  counts_.merge_all(sum);
  sum({&threshold_, 1});
  Bounds own;
  for (const Candidate& candidate : candidates_)
    own.emplace_back(candidate.key, counts_.upper_bound(candidate.hash));
  // One too many, if there are that many, whose bound then covers all that are left out.
  std::uint64_t count = 2 * capacity_ + 1;
  std::uint64_t all_bytes = key_bytes_;
  sum({&all_bytes, 1});
  bool is_cut = false;
  if (all_bytes > 2 * key_allowance()) {
    const std::vector<std::uint64_t> sizes = best_sizes(own, count);
    std::size_t fitting = 0;
    for (std::size_t bytes = 0;
         fitting < sizes.size() && has_room(fitting + 1, (bytes + sizes[fitting]) / 2);)
      bytes += sizes[fitting++];
    is_cut = fitting < sizes.size();
    if (is_cut) count = fitting + 1;
  }
  std::vector<std::string> keys = best(own, count);
  if (is_cut) {
    threshold_ = std::max(threshold_, counts_.upper_bound(keys.back()));
    keys.pop_back();
  }
  candidates_.clear();
  rebuild();
  for (const std::string& key : keys) remember(key, hash_key(key).first);
}

std::vector<HeavyHitters::Row> HeavyHitters::top(std::uint64_t rows) const {
  rank();
  std::vector<Row> result;
  for (const Candidate& best : std::span(candidates_).first(std::min(rows, candidates_.size()))) {
    result.push_back({best.key, counts_.estimate(best.key)});
  }
  return result;
}

bool HeavyHitters::is_too_small_for(std::uint64_t rows) const {
  const std::vector<Row> listed = top(rows);
  if (listed.size() < rows && threshold_ != 0) return true;
  if (listed.empty()) return false;
  const Estimate last = listed.back().count;
  return last.low < threshold_ || last.low <= last.high / 2;
}

std::size_t HeavyHitters::heap_bytes() const {
  constexpr std::size_t kBytesPerKey = 200;
  return counts_.counters().size_bytes() + 2 * capacity_ * kBytesPerKey;
}

std::size_t HeavyHitters::encoded_size() const {
  settle();
  std::size_t size = counts_.encoded_size() + (2 + candidates_.size()) * sizeof(std::uint64_t);
  for (const Candidate& candidate : candidates_) size += candidate.key.size();
  return size;
}

void HeavyHitters::encode(char* out) const {
  rank();
  counts_.encode(out);
  out = store(store(out + counts_.encoded_size(), capacity_), threshold_);
  for (const Candidate& candidate : candidates_)
    out = copy_bytes(store(out, std::uint64_t{candidate.key.size()}), candidate.key);
}

HeavyHitters HeavyHitters::decode(std::string_view bytes) {
  HeavyHitters sketch(1);
  sketch.counts_ = CountMin::take_from(bytes);
  sketch.capacity_ = packing::take<std::uint64_t>(bytes);
  // The number of rows is not stored, but is at most an eighth of the capacity.
  sketch.least_keys_ = sketch.capacity_ / 4;
  // All the keys that were saved stay.
  sketch.kept_bytes_ = bytes.size();
  sketch.threshold_ = packing::take<std::uint64_t>(bytes);
  while (!bytes.empty()) {
    const std::string_view key = packing::take(bytes, packing::take<std::uint64_t>(bytes));
    sketch.remember(key, hash_key(key).first);
  }
  sketch.kept_bytes_ = 0;
  return sketch;
}

}  // namespace rankfold

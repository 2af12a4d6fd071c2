// A key is remembered once its upper bound passes the threshold, and forgetting a key raises the threshold to
// its upper bound. So a key that is not remembered has a count of at most the threshold, and one that neither
// of two sketches remembers has at most the sum of theirs.
#include "rankfold/sketch/heavy_hitters.h"

#include <tuple>

#include "rankfold/sketch/packing.h"

namespace rankfold {

// The best come first.
struct HeavyHitters::Candidate {
  std::uint64_t high;
  std::uint64_t hash;
  std::string_view key;

  bool operator<(const Candidate& other) const {
    return std::tie(other.high, key) < std::tie(high, other.key);
  }
};

HeavyHitters::HeavyHitters(std::uint64_t width, std::uint64_t rows)
    : counts_(width),
      pending_(kPendingSlots),
      capacity_(std::max({width / 32, 8 * std::min(rows, kGiB), std::uint64_t{64}})) {
  settle();
}

void HeavyHitters::settle() const {
  for (std::size_t slot = 0; slot < kPendingSlots; ++slot) {
    if (pending_[slot].weight != 0) counts_.raise(pending_[slot].hash, pending_[slot].weight);
    pending_[slot] = {slot + 1, 0};
  }
}

const CountMin& HeavyHitters::counts() const {
  settle();
  return counts_;
}

void HeavyHitters::remember(std::string_view key, std::uint64_t hash) {
  if (!keys_.try_emplace(hash, key).second) {
    Pending& pending = pending_[hash % kPendingSlots];
    if (pending.weight != 0) counts_.raise(pending.hash, pending.weight);
    pending = {hash, 0};
  } else if (keys_.size() > 2 * capacity_) {
    forget_all_but_the_best();
  }
}

std::vector<HeavyHitters::Candidate> HeavyHitters::candidates() const {
  settle();
  std::vector<Candidate> candidates;
  candidates.reserve(keys_.size());
  for (const auto& [hash, key] : keys_) candidates.push_back({counts_.upper_bound(hash), hash, key});
  return candidates;
}

void HeavyHitters::forget_all_but_the_best() {
  std::vector<Candidate> all = candidates();
  const auto first_lost = all.begin() + static_cast<std::ptrdiff_t>(capacity_);
  std::nth_element(all.begin(), first_lost, all.end());
  threshold_ = std::max(threshold_, first_lost->high);
  std::for_each(first_lost, all.end(), [&](const Candidate& lost) { keys_.erase(lost.hash); });
}

void HeavyHitters::merge(const HeavyHitters& other) {
  counts_.merge(other.counts());
  capacity_ = std::max(capacity_, other.capacity_);
  threshold_ += other.threshold_;
  if (this != &other) keys_.insert(other.keys_.begin(), other.keys_.end());
  if (keys_.size() > 2 * capacity_) forget_all_but_the_best();
}

void HeavyHitters::merge_all(const CountMin::Sum& sum, const Best& best) {
  settle();
  counts_.merge_all(sum);
  sum({&threshold_, 1});
  Bounds own;
  for (const Candidate& candidate : candidates()) own.emplace_back(candidate.key, candidate.high);
  // One too many, if there are that many, whose bound then covers all that are left out.
  const std::vector<std::string> keys = best(own, 2 * capacity_ + 1);
  keys_.clear();
  for (const std::string& key : keys) remember(key, hash_key(key).first);
}

std::vector<HeavyHitters::Row> HeavyHitters::top(std::uint64_t rows) const {
  std::vector<Candidate> all = candidates();
  const auto end = all.begin() + static_cast<std::ptrdiff_t>(std::min(rows, all.size()));
  std::partial_sort(all.begin(), end, all.end());
  std::vector<Row> result;
  std::for_each(all.begin(), end, [&](const Candidate& best) {
    result.push_back({std::string(best.key), counts_.estimate(best.key)});
  });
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
  return counts_.counters().size_bytes() + kPendingSlots * sizeof(Pending) + 2 * capacity_ * kBytesPerKey;
}

std::size_t HeavyHitters::encoded_size() const {
  std::size_t size = counts_.encoded_size() + (2 + keys_.size()) * sizeof(std::uint64_t);
  for (const auto& [hash, key] : keys_) size += key.size();
  return size;
}

void HeavyHitters::encode(char* out) const {
  std::vector<Candidate> all = candidates();
  std::sort(all.begin(), all.end());
  counts_.encode(out);
  out = store(store(out + counts_.encoded_size(), capacity_), threshold_);
  for (const Candidate& candidate : all)
    out = copy_bytes(store(out, std::uint64_t{candidate.key.size()}), candidate.key);
}

HeavyHitters HeavyHitters::decode(std::string_view bytes) {
  HeavyHitters sketch(1);
  sketch.counts_ = CountMin::take_from(bytes);
  sketch.capacity_ = packing::take<std::uint64_t>(bytes);
  sketch.threshold_ = packing::take<std::uint64_t>(bytes);
  while (!bytes.empty()) {
    const std::string_view key = packing::take(bytes, packing::take<std::uint64_t>(bytes));
    sketch.keys_.try_emplace(hash_key(key).first, key);
  }
  return sketch;
}

}  // namespace rankfold

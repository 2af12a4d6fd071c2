#include "rankfold/shuffle/sort/sieve.h"

#include <algorithm>
#include <array>
#include <bit>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kLongGroup = std::uint64_t{0xFF} << 56;

void replace_greatest(std::span<Uint128> heap, Uint128 value) {
  std::size_t at = 0;
  for (std::size_t child = 1; child < heap.size(); child = (2 * at) + 1) {
    if (child + 1 < heap.size() && heap[child] < heap[child + 1]) ++child;
    if (heap[child] <= value) break;
    heap[std::exchange(at, child)] = heap[child];
  }
  heap[at] = value;
}

}  // namespace

Sieve::Sieve(Memory& memory, std::uint64_t count, std::size_t most_bytes)
    : memory_(memory), count_(count), most_bytes_(most_bytes), long_groups_(memory) {
  if (count < most_bytes / (4 * sizeof(Uint128))) allocate(1);
}

Sieve::Name Sieve::name_of(std::string_view group) {
  if (group.size() >= sizeof(Name)) return {0, kLongGroup | hash_bytes(group)};
  const Uint128 bytes = wide_order_prefix(group);
  return {static_cast<std::uint64_t>(bytes >> 64),
          (static_cast<std::uint64_t>(bytes) >> 8) | ((group.size() + 1) << 56)};
}

Uint128* Sieve::home_of(Name name) const {
  const std::uint64_t low = name.high >= kLongGroup ? 0 : name.low;
  const std::uint64_t hash = folded_multiply(low ^ 0xfe9d8c35a7f1b4c9, name.high ^ 0x93e0c6a5d27b1f87);
  return slots_.as<Uint128>().data() + (((hash * 0x9E3779B97F4A7C15) >> (64 - bits_)) * (count_ + 1));
}

// The group's name. Its slot is then on the way to the cache.
inline Sieve::Name Sieve::fetch(std::string_view group) const {
  const Name name = name_of(group);
  const Uint128* const home = home_of(name);
  for (const int line : {0, 4, 8}) __builtin_prefetch(home + line);
  return name;
}

// The group's slot, or the empty one that it would get.
inline Uint128* Sieve::find(Name name, std::string_view group) const {
  const std::span<Uint128> all = slots_.as<Uint128>();
  for (Uint128* slot = home_of(name);;) {
    const auto held = std::bit_cast<Name>(*slot);
    if (held.high == 0) return slot;
    if (held.high == name.high) {
      if (name.high < kLongGroup && held.low == name.low) return slot;
      const char* const size = name.high < kLongGroup ? nullptr : long_groups_.data() + held.low;
      if (size != nullptr && group == std::string_view(size + sizeof(std::size_t), load<std::size_t>(size)))
        return slot;
    }
    slot += count_ + 1;
    if (slot == all.data() + all.size()) slot = all.data();
  }
}

bool Sieve::claim(Uint128* slot, Name name, std::string_view group) {
  if (4 * (groups_ + 1) > std::size_t{3} << bits_) return false;
  if (name.high >= kLongGroup) {
    const std::size_t end = long_bytes_ + sizeof(std::size_t) + group.size();
    if (end > most_bytes_ / 4) return false;
    long_groups_.reserve(end);
    name.low = std::exchange(long_bytes_, end);
    copy_bytes(store(long_groups_.data() + name.low, group.size()), group);
  }
  *slot = std::bit_cast<Uint128>(name);
  std::fill_n(slot + 1, count_, ~Uint128{0});
  ++groups_;
  return true;
}

void Sieve::allocate(unsigned bits) {
  const Buffer old = std::exchange(slots_, Buffer(memory_, ((count_ + 1) * sizeof(Uint128)) << bits));
  bits_ = bits;
  const std::span<Uint128> all = slots_.as<Uint128>();
  for (std::span<Uint128> rest = old.as<Uint128>(); !rest.empty(); rest = rest.subspan(count_ + 1)) {
    if (rest.front() == 0) continue;
    auto at = static_cast<std::size_t>(home_of(std::bit_cast<Name>(rest.front())) - all.data());
    while (all[at] != 0) at = (at + count_ + 1) % all.size();
    std::ranges::copy(rest.first(count_ + 1), &all[at]);
  }
}

void Sieve::grow_for(std::size_t more) {
  // The old table is held while the new one fills.
  while (8 * (groups_ + more) > std::size_t{5} << bits_ && 3 * slots_.size() <= most_bytes_)
    allocate(bits_ + 1);
}

template <class Passes>
void Sieve::for_each_passing(std::string_view records, Passes passes, const Take& take) {
  std::array<std::pair<Record, Name>, kAtOnce> batch;
  for (const char* at = records.data(); at != records.data() + records.size();) {
    if (!is_useless()) grow_for(batch.size());
    std::size_t size = 0;
    for (; size < batch.size() && at != records.data() + records.size(); ++size) {
      const Record record = framing::get(at);
      at = framing::end_of(record);
      batch[size] = {record, is_useless() ? Name() : fetch(record.key)};
    }
    for (const auto& [record, name] : std::span(batch).first(size)) {
      if (is_useless() || passes(find(name, record.key), name, record)) take(record);
    }
  }
}

void Sieve::sift(std::string_view records, const Take& take) {
  const auto passes = [this](Uint128* slot, Name name, const Record& record) {
    if (*slot == 0 && !claim(slot, name, record.key)) return true;
    const Uint128 value = wide_order_prefix(record.value);
    if (value > slot[1]) return false;
    replace_greatest({slot + 1, count_}, value);
    return true;
  };
  for_each_passing(records, passes, take);
}

std::uint64_t Sieve::sift_again(std::string_view records, const Take& take) {
  std::uint64_t ties = 0;
  const auto passes = [&](const Uint128* slot, Name /*name*/, const Record& record) {
    if (*slot == 0) return true;
    const Uint128 value = wide_order_prefix(record.value);
    ties += value == slot[1] ? 1U : 0U;
    return value <= slot[1];
  };
  for_each_passing(records, passes, take);
  // The last of each group's values ties with itself.
  return ties - std::min<std::uint64_t>(ties, groups_);
}

std::uint64_t Sieve::screen(std::span<const Record> starts) const {
  std::array<Name, kAtOnce> names{};
  for (std::size_t i = 0; !is_useless() && i < starts.size(); ++i) names[i] = fetch(starts[i].key);
  std::uint64_t passing = 0;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Uint128* const slot = is_useless() ? nullptr : find(names[i], starts[i].key);
    const bool passes = slot == nullptr || *slot == 0 || wide_order_prefix(starts[i].value) <= slot[1];
    passing |= std::uint64_t{passes} << i;
  }
  return passing;
}

}  // namespace rankfold

#include "rankfold/shuffle/aggregate/key_table.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "rankfold/base/padded_copy.h"

namespace rankfold {
namespace {

// With its key, such a state fills a cache line.
constexpr std::size_t kLargestInSlot = 48;
// A walk over the table takes so many slots at a time.
constexpr std::size_t kStretch = 256;

std::size_t choose_batch_size(const Memory& memory, const Folder& folder) {
  return std::clamp<std::size_t>(memory.limit() / (4 * kKiB), 16,
                                 folder.owns_heap() ? 64 : KeyTable::kLargestBatch);
}

// Tables share the count, so that a new one is never taken for an old one.
std::uint64_t next_move() {
  static std::atomic<std::uint64_t> moves = 0;
  return ++moves;
}

// Fewer and larger steps while that costs little memory.
unsigned grown(unsigned bits) { return bits + (bits < 20 ? 2 : 1); }

// Where short and long keys are mixed, as n-grams are, no branch on their kind can be predicted. The
// functions of this file choose by arithmetic instead, or list the long keys and then deal with those alone.
std::uint64_t if_long(const SlotKey& key, std::uint64_t value, std::uint64_t otherwise) {
  std::uint64_t mask = key.is_long() ? ~std::uint64_t{0} : 0;
  asm("" : "+r"(mask));
  return otherwise ^ ((value ^ otherwise) & mask);
}

// The size field of a long key, or else the key itself.
const char* address_of(const SlotKey& key) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const char*>(if_long(key, key.low, reinterpret_cast<std::uintptr_t>(&key)));
}

std::string_view bytes_in(const SlotKey& key) {
  const char* const address = address_of(key);
  return {address + if_long(key, SlotKey::kSizeField, 0),
          if_long(key, load<std::uint64_t>(address), (key.high >> 56) - 1)};
}

void settle_once(SlotKey& key) {
  if (key.high == SlotKey::kLongMark) key.settle();
}

// Settles all the keys if the first few are of both kinds. Otherwise a branch on each costs less.
void settle_if_mixed(std::span<KeyedBytes> batch) {
  const std::span<KeyedBytes> sample = batch.first(std::min<std::size_t>(batch.size(), 16));
  const auto long_ones = std::ranges::count_if(sample, &SlotKey::is_long, &KeyedBytes::key);
  if (long_ones < 2 || long_ones == std::ssize(sample)) return;
  std::array<SlotKey*, KeyTable::kLargestBatch> long_keys;
  std::size_t count = 0;
  for (KeyedBytes& keyed : batch) {
    long_keys[count] = &keyed.key;
    count += keyed.key.is_long() ? 1U : 0U;
  }
  for (SlotKey* const key : std::span(long_keys).first(count)) key->settle();
}

}  // namespace

KeyTable::KeyTable(PagePool& pool, Folder& folder, std::size_t most_bytes)
    : pool_(pool),
      folder_(folder),
      most_bytes_(most_bytes),
      batch_size_(choose_batch_size(pool.memory(), folder)),
      apart_size_(folder.state_size() > kLargestInSlot ? divide_up(folder.state_size(), 16) * 16 : 0),
      stride_(divide_up(sizeof(SlotKey) + (apart_size_ > 0 ? sizeof(char*) : folder.state_size()), 32) * 32),
      bits_(static_cast<unsigned>(std::countr_zero(std::bit_ceil(4 * batch_size_)))),
      slots_(pool.memory(), stride_ << bits_),
      heap_(pool.memory()),
      encoded_(pool.memory()) {
  set_level(0);
  moves_ = next_move();
}

template <class F>
void KeyTable::for_each_slot(std::span<char> slots, F f) const {
  // Gathering the full slots first spares a branch that no processor could predict.
  std::array<char*, kStretch> full{};
  const std::size_t stride = stride_;
  char* const end = slots.data() + slots.size();
  for (char* slot = slots.data(); slot != end;) {
    std::size_t count = 0;
    for (const char* const stop = std::min(end, slot + (kStretch * stride)); slot != stop; slot += stride) {
      full[count] = slot;
      count += key_at(slot).high != 0 ? 1U : 0U;
    }
    for (std::size_t i = 0; i < count; ++i) f(full[i]);
  }
}

KeyTable::~KeyTable() {
  if (folder_.owns_heap())
    for_each_slot(slots_.as<char>(), [&](char* slot) { folder_.destroy(slot + sizeof(SlotKey)); });
}

std::size_t KeyTable::bytes() const {
  return slots_.size() + page_bytes_ + heap_.size() + folder_.leased_bytes();
}

bool KeyTable::has_room() const {
  if (size_ + batch_size_ > capacity() / 4 * 3) return false;
  const std::size_t outside_slots = bytes() - slots_.size();
  return size_ <= 1 || outside_slots <= 4 * pool_.page_size() ||
         (bytes() <= most_bytes_ && pool_.memory().available() > 0);
}

bool KeyTable::can_grow() const {
  const std::size_t more = (stride_ << grown(bits_)) - slots_.size();
  return size_ + batch_size_ > capacity() / 4 * 3 && bytes() + more <= most_bytes_ &&
         more <= pool_.memory().available();
}

// Fresh memory is slow to touch, so the table grows in place. Keys move towards the end, a stretch at a time
// from there. The few that would meet slots which are yet to move wait until last.
void KeyTable::grow(const std::function<void()>& poll) {
  const std::size_t stride = stride_;
  const std::size_t old_size = slots_.size();
  slots_.resize(stride << grown(bits_));
  bits_ = grown(bits_);
  moves_ = next_move();
  const Homes home_of = homes();
  alignas(SlotKey) std::array<char, kStretch * (sizeof(SlotKey) + kLargestInSlot)> moving;
  std::string waiting;
  for (std::size_t end = old_size; end > 0;) {
    const std::size_t size = std::min(end, kStretch * stride);
    char* const start = slots_.data() + (end -= size);
    std::memcpy(moving.data(), start, size);
    std::memset(start, 0, size);
    for_each_slot({moving.data(), size}, [&](char* slot) {
      char* const home = home_of(key_at(slot));
      char* const place = probe(home, key_at(slot));
      if (std::min(home, place) >= start) {
        copy_bytes(place, {slot, stride});
      } else {
        waiting.append(slot, stride);
      }
    });
    // If it threw, the states that wait would not be destroyed.
    if (end % (32 * kStretch * stride) == 0 && !folder_.owns_heap()) poll();
  }
  for_each_slot(waiting,
                [&](char* slot) { copy_bytes(probe(home_of(key_at(slot)), key_at(slot)), {slot, stride}); });
}

// The key's slot, or the empty one where it belongs.
char* KeyTable::probe(char* slot, SlotKey key) const {
  const char* const end = slots_.data() + slots_.size();
  for (;; slot = slot + stride_ == end ? slots_.data() : slot + stride_) {
    const SlotKey& held = key_at(slot);
    if (held.high == 0) return slot;
    if (held.high == key.high && (held.low == key.low || (key.is_long() && held.bytes() == key.bytes())))
      return slot;
  }
}

char* KeyTable::find(SlotKey key) const {
  char* const slot = probe(homes()(key), key);
  return key_at(slot).high != 0 ? state_at(slot) : nullptr;
}

// Most keys are in one of their first two slots, and are found without a branch or a store to an address that
// depends on the table. Either would keep the misses of the cache from overlapping.
std::pair<Folder::Updates, Folder::Updates> KeyTable::find_states(std::span<KeyedBytes> batch) {
  constexpr std::size_t kGroup = 64;
  const Homes home_of = homes();
  const std::size_t stride = stride_;
  const std::size_t count = batch.size();
  const bool has_two_lines = 2 * stride > 64;
  Folder::Update* const adds = adds_.data();
  const auto is_at = [&](std::size_t i, char* slot) {
    std::size_t same =
        ((key_at(slot).high ^ batch[i].key.high) | (key_at(slot).low ^ batch[i].key.low)) == 0 ? 1 : 0;
    asm("" : "+r"(same));  // Keeps the compiler from branching on it.
    return same;
  };
  settle_if_mixed(batch);
  std::array<std::uint16_t, kLargestBatch> elsewhere;
  std::size_t elsewhere_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    settle_once(batch[i].key);
    char* const home = home_of(batch[i].key);
    __builtin_prefetch(home, 1);
    if (has_two_lines) __builtin_prefetch(home + stride, 1);
    adds[i] = {home + sizeof(SlotKey), batch[i].bytes};
  }
  for (std::size_t first = 0; first < count; first += kGroup) {
    std::uint64_t missing = 0;
    for (std::size_t i = first; i < std::min(first + kGroup, count); ++i) {
      char* const home = adds[i].state - sizeof(SlotKey);
      const std::size_t in_second = is_at(i, home + stride);
      missing |= std::uint64_t{(is_at(i, home) | in_second) ^ 1} << (i - first);
      adds[i].state += stride & (0 - in_second);
    }
    for (; missing != 0; missing &= missing - 1) {
      const std::size_t i = first + static_cast<std::size_t>(std::countr_zero(missing));
      elsewhere[elsewhere_count++] = static_cast<std::uint16_t>(i);
      fetch_more(adds[i].state - sizeof(SlotKey), batch[i].key);
    }
  }

  // New keys move from the adds to the starts. Going backwards, the add that fills the gap is already done.
  std::size_t add_count = count;
  std::size_t start_count = 0;
  std::array<SlotKey*, kLargestBatch> borrowed;  // New long keys, whose bytes are still the batch's.
  std::size_t borrowed_count = 0;
  while (elsewhere_count > 0) {
    const std::size_t i = elsewhere[--elsewhere_count];
    const SlotKey& key = batch[i].key;
    char* const home = adds[i].state - sizeof(SlotKey);
    const std::uint64_t first_high = key_at(home).high;
    std::size_t passes_first = (first_high != 0 ? 1U : 0U) & (first_high != key.high ? 1U : 0U);
    asm("" : "+r"(passes_first));
    char* const slot = probe(home + (stride & (0 - passes_first)), key);
    adds[i].state = slot + sizeof(SlotKey);
    if (key_at(slot).high != 0) continue;
    key_at(slot) = key;
    borrowed[borrowed_count] = &key_at(slot);
    borrowed_count += key.is_long() ? 1U : 0U;
    starts_[start_count++] = {place_state(slot), batch[i].bytes};
    adds[i] = adds[--add_count];
  }
  for (SlotKey* const key : std::span(borrowed).first(borrowed_count)) key->low = keep_long_key(key->bytes());
  size_ += start_count;
  for (std::size_t i = 0; i < (apart_size_ > 0 ? add_count : 0); ++i) {
    adds[i].state = pointer_at(adds[i].state);
    for (std::size_t at = 0; at < std::min<std::size_t>(apart_size_ + 48, 256); at += 64)
      __builtin_prefetch(adds[i].state + at, 1);
  }
  return {{starts_.data(), start_count}, {adds, add_count}};
}

// Fetches what probe() will need beyond the key's first two slots: a long key's bytes, or the next slots.
void KeyTable::fetch_more(char* home, const SlotKey& key) const {
  const SlotKey& first = key_at(home);
  const SlotKey& second = key_at(home + stride_);
  if (first.high != key.high && second.high != key.high)
    return fetch_early(home + (second.high != 0 ? 2 * stride_ : 0));
  // Short keys that only begin differently also agree in `high`.
  if (!key.is_long()) return fetch_early(home + (2 * stride_));
  const char* const start = address_of(first.high == key.high ? first : second);
  fetch_early(start);
  fetch_early(start + std::min<std::size_t>(SlotKey::kSizeField - 1 + key.bytes().size(), 64));
}

char* KeyTable::take_room(std::vector<Page>& pages, std::size_t size) {
  if (pages.empty() || pages.back().room() < size)
    page_bytes_ += pages.emplace_back(pool_.allocate(size)).footprint();
  char* const start = pages.back().end();
  pages.back().set_end(start + size);
  return start;
}

char* KeyTable::place_state(char* slot) {
  if (apart_size_ > 0) pointer_at(slot + sizeof(SlotKey)) = take_room(large_states_, apart_size_);
  return state_at(slot);
}

std::uint64_t KeyTable::keep_long_key(std::string_view bytes) {
  char* const field = take_room(long_keys_, SlotKey::kSizeField + bytes.size());
  copy_padded<32>(store(field, std::uint64_t{bytes.size()}), bytes);
  return reinterpret_cast<std::uintptr_t>(field);
}

void KeyTable::empty_pages() {
  long_keys_.clear();
  large_states_.clear();
  page_bytes_ = 0;
  folder_.forget_states();
  moves_ = next_move();
}

void KeyTable::fold_inputs(std::span<KeyedBytes> batch) {
  const auto [starts, adds] = find_states(batch);
  folder_.fold_inputs(starts, adds);
  account_for_heap(starts, batch);
}

void KeyTable::merge_states(std::span<KeyedBytes> batch) {
  const auto [starts, adds] = find_states(batch);
  folder_.merge_states(starts, adds);
  account_for_heap(starts, batch);
}

// Measuring every state takes time in proportion to their size, so it waits until they may have grown by a
// good part of it. A batch's bytes lie in order in one buffer.
void KeyTable::account_for_heap(Folder::Updates starts, std::span<const KeyedBytes> batch) {
  if (!folder_.owns_heap() || batch.empty()) return;
  const std::size_t guess =
      (2 * static_cast<std::size_t>(batch.back().bytes - batch.front().bytes)) + (16 * batch.size());
  unmeasured_ += guess;
  std::size_t heap = heap_.size() + guess;
  for (const Folder::Update& start : starts) heap += folder_.heap_bytes(start.state);
  if (unmeasured_ > std::max(heap, slots_.size()) / 2) {
    heap = unmeasured_ = 0;
    for_each_slot(slots_.as<char>(), [&](char* slot) { heap += folder_.heap_bytes(slot + sizeof(SlotKey)); });
  }
  heap_.resize(heap);
}

void KeyTable::pass_through(std::span<KeyedBytes> batch, const StateSink& sink) {
  // The table is empty, and lends its slots. They are marked as full until their states are destroyed.
  settle_if_mixed(batch);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    char* const slot = slots_.data() + (i * stride_);
    settle_once(batch[i].key);
    key_at(slot) = batch[i].key;
    leaving_[i] = slot;
    starts_[i] = {place_state(slot), batch[i].bytes};
  }
  folder_.fold_inputs({starts_.data(), batch.size()}, {});
  hand_on(batch.size(), sink);
  empty_pages();
}

void KeyTable::drain(const StateSink& sink) {
  if (size_ == 0) return;
  std::size_t count = 0;
  for_each_slot(slots_.as<char>(), [&](char* slot) {
    fetch_early(address_of(key_at(slot)) + 16);
    if (apart_size_ > 0) fetch_early(state_at(slot));
    leaving_[count++] = slot;
    if (count == batch_size_) hand_on(std::exchange(count, 0), sink);
  });
  hand_on(count, sink);
  size_ = unmeasured_ = 0;
  empty_pages();
  heap_.resize(0);
}

// Hands on the first `count` of leaving_, and clears them.
void KeyTable::hand_on(std::size_t count, const StateSink& sink) {
  for (std::size_t i = 0; i < count; ++i) {
    const SlotKey& key = key_at(leaving_[i]);
    states_[i] = state_at(leaving_[i]);
    records_[i].key = bytes_in(key);
    hashes_[i] = key.hash();
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t encoded = folder_.encode({&states_[done], count - done}, encoded_, &records_[done]);
    sink({&records_[done], encoded}, &hashes_[done]);
    done += encoded;
  }
  if (folder_.owns_heap()) {
    for (std::size_t i = 0; i < count; ++i) folder_.destroy(states_[i]);
  }
  for (std::size_t i = 0; i < count; ++i) key_at(leaving_[i]) = {0, 0};
}

}  // namespace rankfold

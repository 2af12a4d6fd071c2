#include "rankfold/shuffle/key_table.h"

#include <algorithm>
#include <bit>

namespace rankfold {
namespace {

// How many keys ahead their slots are fetched.
constexpr std::size_t kLookAhead = 32;

std::size_t choose_batch_size(const Memory& memory, const Folder& folder) {
  return std::clamp<std::size_t>(memory.limit() / (4 * kKiB), 16,
                                 folder.owns_heap() ? 64 : KeyTable::kLargestBatch);
}

// Fewer and larger steps while that costs little memory.
unsigned grown(unsigned bits) { return bits + (bits < 20 ? 2 : 1); }

}  // namespace

KeyTable::KeyTable(PagePool& pool, Folder& folder, std::size_t most_bytes)
    : pool_(pool),
      folder_(folder),
      most_bytes_(most_bytes),
      batch_size_(choose_batch_size(pool.memory(), folder)),
      stride_(sizeof(SlotKey) + (divide_up(folder.state_size(), 8) * 8)),
      heap_(pool.memory()),
      encoded_(pool.memory()) {
  set_level(0);
  allocate(static_cast<unsigned>(std::countr_zero(std::bit_ceil(4 * batch_size_))));
}

template <class F>
void KeyTable::for_each_slot(const Buffer& slots, F f) const {
  // Gathering the full slots first spares a branch that no processor could predict.
  constexpr std::size_t kStretch = 256;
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
    for_each_slot(slots_, [&](char* slot) { folder_.destroy(slot + sizeof(SlotKey)); });
}

void KeyTable::allocate(unsigned bits) {
  slots_ = Buffer(pool_.memory(), stride_ << bits);
  bits_ = bits;
}

std::size_t KeyTable::bytes() const { return slots_.size() + long_key_bytes_ + heap_.size(); }

bool KeyTable::has_room() const {
  if (size_ + batch_size_ > capacity() / 8 * 5) return false;
  const std::size_t outside_slots = bytes() - slots_.size();
  return size_ <= 1 || outside_slots <= 4 * pool_.page_size() ||
         (bytes() <= most_bytes_ && pool_.memory().available() > 0);
}

bool KeyTable::can_grow() const {
  const std::size_t more = stride_ << grown(bits_);
  return size_ + batch_size_ > capacity() / 8 * 5 && bytes() + more <= most_bytes_ &&
         more <= pool_.memory().available();
}

void KeyTable::grow() {
  Buffer old(pool_.memory(), stride_ << grown(bits_));
  std::swap(old, slots_);
  bits_ = grown(bits_);
  const std::size_t mask = capacity() - 1;
  for_each_slot(old, [&](char* slot) {
    std::size_t index = (key_at(slot).hash() * multiplier_) >> (64 - bits_);
    while (key_at(slots_.data() + (index * stride_)).high != 0) index = (index + 1) & mask;
    copy_bytes(slots_.data() + (index * stride_), {slot, stride_});
  });
}

std::pair<Folder::Updates, Folder::Updates> KeyTable::find_states(std::span<const KeyedBytes> batch) {
  char* const first = slots_.data();
  const char* const end = first + slots_.size();
  const std::size_t stride = stride_;
  const std::uint64_t multiplier = multiplier_;
  const unsigned shift = 64 - bits_;
  std::array<char*, kLargestBatch + kLookAhead> homes;  // NOLINT(*-member-init): filled below
  for (std::size_t i = 0; i < batch.size(); ++i)
    homes[i] = first + (((batch[i].key.hash() * multiplier) >> shift) * stride);
  std::fill_n(homes.begin() + std::ssize(batch), kLookAhead, first);
  const auto fetch = [&](std::size_t i) {
    __builtin_prefetch(homes[i], 1);
    __builtin_prefetch(homes[i] + 40, 1);
  };
  for (std::size_t i = 0; i < kLookAhead; ++i) fetch(i);

  Folder::Update* start = starts_.data();
  Folder::Update* add = adds_.data();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    fetch(i + kLookAhead);
    const SlotKey key = batch[i].key;
    for (char* slot = homes[i];; slot = slot + stride == end ? first : slot + stride) {
      SlotKey& held = key_at(slot);
      if (((held.high ^ key.high) | (held.low ^ key.low)) == 0 ||
          (held.high == key.high && key.is_long() && held.bytes() == key.bytes())) [[likely]] {
        *add++ = {slot + sizeof(SlotKey), batch[i].bytes};
        break;
      }
      if (held.high == 0) {
        held = {key.is_long() ? keep_long_key(key) : key.low, key.high};
        *start++ = {slot + sizeof(SlotKey), batch[i].bytes};
        break;
      }
    }
  }
  size_ += static_cast<std::size_t>(start - starts_.data());
  return {{starts_.data(), start}, {adds_.data(), add}};
}

std::uint64_t KeyTable::keep_long_key(const SlotKey& key) {
  const std::string_view bytes = key.bytes();
  const std::size_t size = SlotKey::kSizeField + bytes.size();
  if (long_keys_.empty() || long_keys_.back().room() < size) {
    long_key_bytes_ += long_keys_.emplace_back(pool_.allocate(size)).footprint();
  }
  Page& page = long_keys_.back();
  char* const field = page.end();
  page.set_end(copy_bytes(store(field, std::uint64_t{bytes.size()}), bytes));
  return reinterpret_cast<std::uintptr_t>(field);
}

void KeyTable::fold_inputs(std::span<const KeyedBytes> batch) {
  const auto [starts, adds] = find_states(batch);
  folder_.fold_inputs(starts, adds);
  account_for_heap(starts, batch);
}

void KeyTable::merge_states(std::span<const KeyedBytes> batch) {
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
    for_each_slot(slots_, [&](char* slot) { heap += folder_.heap_bytes(slot + sizeof(SlotKey)); });
  }
  heap_.resize(heap);
}

void KeyTable::pass_through(std::span<const KeyedBytes> batch, const StateSink& sink) {
  // The table is empty, and lends its slots. They are marked as full until their states are destroyed.
  for (std::size_t i = 0; i < batch.size(); ++i) {
    char* const slot = slots_.data() + (i * stride_);
    key_at(slot) = batch[i].key;
    states_[i] = slot + sizeof(SlotKey);
    starts_[i] = {states_[i], batch[i].bytes};
  }
  folder_.fold_inputs({starts_.data(), batch.size()}, {});
  hand_on(batch.size(), sink);
}

void KeyTable::drain(const StateSink& sink) {
  if (size_ == 0) return;
  std::size_t count = 0;
  for_each_slot(slots_, [&](char* slot) {
    if (key_at(slot).is_long())
      __builtin_prefetch(reinterpret_cast<const char*>(key_at(slot).low) +
                         16);  // NOLINT(performance-no-int-to-ptr)
    states_[count++] = slot + sizeof(SlotKey);
    if (count == batch_size_) hand_on(std::exchange(count, 0), sink);
  });
  hand_on(count, sink);
  size_ = long_key_bytes_ = unmeasured_ = 0;
  long_keys_.clear();
  heap_.resize(0);
}

// Hands on the first `count` of states_, and clears their slots.
void KeyTable::hand_on(std::size_t count, const StateSink& sink) {
  for (std::size_t i = 0; i < count; ++i) {
    const SlotKey& key = key_at(states_[i] - sizeof(SlotKey));
    records_[i].key = key.bytes();
    hashes_[i] = key.hash();
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t encoded = folder_.encode({&states_[done], count - done}, encoded_, &records_[done]);
    sink({&records_[done], encoded}, &hashes_[done]);
    done += encoded;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (folder_.owns_heap()) folder_.destroy(states_[i]);
    key_at(states_[i] - sizeof(SlotKey)) = {0, 0};
  }
}

}  // namespace rankfold

#include "rankfold/api/word_bag.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::size_t kSlotsPerEntry = 4;
// With its slots an entry takes 48 bytes. A bag has room for one for every so many bytes of the text,
constexpr std::size_t kTextPerEntry = 48;
// and always for this many.
constexpr std::size_t kLeastEntries = 64 * kKiB;

}  // namespace

inline std::uint32_t& WordBag::slot_for(std::string_view word, std::uint64_t hash) {
  for (std::size_t at = hash;; ++at) {
    std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0 || (entries_[slot - 1].hash == hash && word_of(entries_[slot - 1]) == word)) return slot;
  }
}

void WordBag::resize_slots(std::size_t count) {
  slots_.assign(count, 0);
  for (std::uint32_t number = 0; const Entry& entry : entries_)
    slot_for(word_of(entry), entry.hash) = ++number;
}

// Returns how many letters remain.
std::size_t WordBag::keep_only(Hashes hashes) {
  std::erase_if(entries_, [&](const Entry& entry) { return !hashes.contains(entry.hash); });
  std::size_t used = 0;
  for (Entry& entry : entries_) {
    std::memmove(letters_.data() + used, letters_.data() + entry.start, entry.size);
    entry.start = std::exchange(used, used + entry.size);
  }
  resize_slots(slots_.size());
  return used;
}

std::uint64_t WordBag::fill(std::string_view text, Hashes& hashes) {
  const std::size_t most = std::bit_floor(std::max(text.size() / kTextPerEntry, kLeastEntries));
  entries_.clear();
  resize_slots(std::bit_ceil(std::clamp<std::size_t>(text.size(), 16, 16 * kKiB)));
  std::uint64_t total = 0;
  std::size_t used = 0;
  tokenizer_.for_each(text, [&](std::string_view word) {
    ++total;
    const std::uint64_t hash = hash_bytes(word);
    if (!hashes.contains(hash)) return;
    std::uint32_t& slot = slot_for(word, hash);
    if (slot != 0) {
      ++entries_[slot - 1].count;
      return;
    }
    if (letters_.size() < used + word.size()) letters_.resize(used + word.size() + 4 * kKiB);
    copy_bytes(letters_.data() + used, word);
    entries_.push_back({hash, used, word.size(), 1});
    used += word.size();
    slot = static_cast<std::uint32_t>(entries_.size());
    if (entries_.size() * kSlotsPerEntry < slots_.size()) return;
    if (entries_.size() < most) return resize_slots(2 * slots_.size());
    while (entries_.size() == most) {
      hashes.span /= 2;
      used = keep_only(hashes);
    }
  });
  return total;
}

}  // namespace rankfold

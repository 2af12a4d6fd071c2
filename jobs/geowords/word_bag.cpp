#include "rankfold/api/word_bag.h"

#include <algorithm>
#include <bit>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::size_t kSlotsPerEntry = 4;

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

std::uint64_t WordBag::fill(std::string_view text) {
  entries_.clear();
  resize_slots(std::bit_ceil(std::clamp<std::size_t>(text.size(), 16, 16 * kKiB)));
  std::uint64_t total = 0;
  std::size_t used = 0;
  tokenizer_.for_each(text, [&](std::string_view word) {
    ++total;
    const std::uint64_t hash = hash_bytes(word);
    std::uint32_t& slot = slot_for(word, hash);
    if (slot != 0) {
      ++entries_[slot - 1].count;
      return;
    }
    if (letters_.size() < used + word.size()) letters_.resize(2 * (used + word.size()));
    copy_bytes(letters_.data() + used, word);
    entries_.push_back({hash, used, word.size(), 1});
    used += word.size();
    slot = static_cast<std::uint32_t>(entries_.size());
    if (entries_.size() * kSlotsPerEntry > slots_.size()) resize_slots(2 * slots_.size());
  });
  return total;
}

}  // namespace rankfold

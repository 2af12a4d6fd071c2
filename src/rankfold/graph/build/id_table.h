// Gives each distinct text id that one rank meets a small number, its code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/memory.h"

namespace rankfold {

class IdTable {
 public:
  static constexpr std::size_t kBatch = 128;
  // Far enough below what 32-bit offsets reach that one more batch of long ids fits.
  static constexpr std::size_t kMostBytes = 4 * kGiB;

  explicit IdTable(Memory& memory);

  // Codes count from 0 in order of arrival. At most kBatch ids.
  void find_or_add(std::span<const std::string_view> ids, std::span<std::uint32_t> codes);

  std::uint32_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() + entries_.size(); }

  // Calls f(id) in order of code.
  template <class F>
  void for_each(F f) const {
    for (std::size_t at = kAlignment; at < end_;) {
      const std::string_view id = id_at(entries_.data() + at);
      f(id);
      at += entry_bytes(id);
    }
  }

 private:
  // Each entry is followed by its id. Offset 0 is not used.
  struct Entry {
    std::uint32_t code;
    std::uint32_t size;
  };
  struct Slot {
    std::uint32_t hash;
    std::uint32_t offset;  // In units of kAlignment; 0 if the slot is empty.
  };
  static constexpr std::size_t kAlignment = 4;

  static std::string_view id_at(const char* entry) {
    return {entry + sizeof(Entry), load<Entry>(entry).size};
  }
  static std::size_t entry_bytes(std::string_view id) {
    return sizeof(Entry) + (divide_up(id.size(), kAlignment) * kAlignment);
  }

  std::size_t first_candidate(std::uint32_t hash, std::size_t from) const;
  std::uint32_t find_or_add(std::string_view id, std::uint32_t hash);
  void grow();

  Memory* memory_;
  Buffer slots_;
  Buffer entries_;
  std::size_t end_ = kAlignment;
  std::uint32_t size_ = 0;
};

}  // namespace rankfold

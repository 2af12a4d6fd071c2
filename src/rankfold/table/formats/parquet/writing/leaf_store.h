// Holds the entries of one row group leaf by leaf, in memory as far as the budget allows.
//
// An *entry* is a byte of levels, and then a value if the definition level is the leaf's greatest. A value is
// 64 bits, or a 32-bit size and as many bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "rankfold/base/pages.h"

namespace rankfold::parquet::writing {

inline constexpr int kLevelBits = 4;

constexpr std::uint8_t levels_byte(std::uint8_t repetition, std::uint8_t definition) {
  return static_cast<std::uint8_t>(repetition << kLevelBits | definition);
}
constexpr std::uint8_t repetition_in(std::uint8_t levels) { return levels >> kLevelBits; }
constexpr std::uint8_t definition_in(std::uint8_t levels) { return levels & ((1 << kLevelBits) - 1); }

// Moves `at` past an entry's value. `Value` is a 64-bit integer, or a view.
template <class Value>
Value take_value(const char*& at) {
  if constexpr (std::is_same_v<Value, std::string_view>) {
    const std::string_view bytes(at + sizeof(std::uint32_t), load<std::uint32_t>(at));
    at = bytes.data() + bytes.size();
    return bytes;
  } else {
    return load<Value>(std::exchange(at, at + sizeof(std::uint64_t)));
  }
}

class LeafStore {
 public:
  LeafStore(PagePool& pool, std::size_t leaves);

  void add_missing(std::size_t leaf, std::uint8_t levels) {
    Entries& entries = with_room(leaf, 1);
    entries.end = store(entries.end, levels);
  }
  void add_number(std::size_t leaf, std::uint8_t levels, std::uint64_t value) {
    Entries& entries = with_room(leaf, 1 + sizeof value);
    ++entries.values;
    entries.end = store(store(entries.end, levels), value);
  }
  // For many entries at once: fill(out) writes at most `bytes`, and returns their end and how many have
  // values.
  template <class Fill>
  void add_entries(std::size_t leaf, std::size_t bytes, Fill fill) {
    Entries& entries = with_room(leaf, bytes);
    const auto [end, values] = fill(entries.end);
    entries.end = end;
    entries.values += values;
  }
  // Returns the place for the bytes.
  char* add_bytes(std::size_t leaf, std::uint8_t levels, std::size_t size) {
    Entries& entries = with_room(leaf, 1 + sizeof(std::uint32_t) + size);
    ++entries.values;
    char* const bytes = store(store(entries.end, levels), static_cast<std::uint32_t>(size));
    entries.end = bytes + size;
    return bytes;
  }

  // These come after the last entry.
  std::uint64_t values(std::size_t leaf) const { return leaves_[leaf].values; }
  // Gives `use` whole entries, followed by kPadding bytes, until it returns false. Returns whether it took
  // all.
  bool read(std::size_t leaf, const std::function<bool(std::string_view)>& use);
  void clear();

 private:
  struct Piece {
    std::uint64_t offset;
    std::size_t size;
  };
  struct Entries {
    char* end = nullptr;
    char* limit = nullptr;
    std::uint64_t values = 0;
    std::unique_ptr<char[]> latest{};  // NOLINT(*-avoid-c-arrays)
    std::vector<Piece> earlier{};

    std::string_view held() const { return {latest.get(), end}; }
  };

  Entries& with_room(std::size_t leaf, std::size_t bytes) {
    Entries& entries = leaves_[leaf];
    if (static_cast<std::size_t>(entries.limit - entries.end) < bytes) [[unlikely]]
      grow(entries, bytes);
    return entries;
  }
  void grow(Entries& entries, std::size_t bytes);
  void set_aside();
  std::string_view fetch(const Piece& piece);

  PagePool& pool_;
  std::vector<Entries> leaves_;
  std::size_t most_held_;
  std::size_t held_ = 0;
  std::size_t pieces_ = 0;
  Lease lease_;
  // The earlier pieces lie end to end in full pages.
  Spool pages_;
  Page open_;
  Buffer fetched_;
};

}  // namespace rankfold::parquet::writing

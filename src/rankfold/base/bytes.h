// Unaligned loads, stores and short copies for the hot loops.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace rankfold {

static_assert(std::endian::native == std::endian::little, "rankfold needs a little-endian machine");

__extension__ using Uint128 = unsigned __int128;

// Every Buffer and Page is followed by this many bytes that may be read and written freely.
inline constexpr std::size_t kPadding = 64;

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
inline constexpr std::size_t kGiB = std::size_t{1} << 30;

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
char* store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <class T, std::size_t kExtent>
std::string_view bytes_of(std::span<T, kExtent> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::string_view bytes_of_one(const T& value) {
  return bytes_of(std::span(&value, 1));
}

// A prefetch that stays: GCC removes calls to a function whose only effect is __builtin_prefetch.
inline void fetch_early(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// For records that have left the cache. A walk over them would wait for each, since it tells where the next
// is.
inline void fetch_all(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 64) fetch_early(bytes.data() + at);
}

// Whether `size` bytes may be loaded at `at`, however few belong to its object. Memory is mapped in pages of
// at least 4096 bytes, so a read that stays within one cannot fault.
inline bool may_read_past([[maybe_unused]] const char* at, [[maybe_unused]] std::size_t size) {
#ifdef __SANITIZE_ADDRESS__
  return false;
#else
  return reinterpret_cast<std::uintptr_t>(at) % 4096 <= 4096 - size;
#endif
}

// Keeps the compiler from knowing which object is read past its end.
inline const char* opaque(const char* at) {
  asm("" : "+r"(at));
  return at;
}

inline std::uint64_t load_big_endian(const char* from) {
  return __builtin_bswap64(load<std::uint64_t>(from));
}

// The first eight bytes of padded text, as a number that orders as they do. Missing bytes count as zero.
inline std::uint64_t order_prefix(const char* text, std::size_t size) {
  const std::uint64_t missing = size >= 8 ? 0 : ~std::uint64_t{0} >> (8 * size);
  return load_big_endian(text) & ~missing;
}

// Likewise for the first sixteen.
inline Uint128 wide_order_prefix(std::string_view text) {
  return (Uint128{order_prefix(text.data(), text.size())} << 64) |
         order_prefix(text.data() + 8, text.size() - std::min<std::size_t>(text.size(), 8));
}

// memcpy without the call, for the short strings that most records hold. Returns the end of the copy.
inline char* copy_bytes(char* to, std::string_view bytes) {
  const char* from = bytes.data();
  const std::size_t size = bytes.size();
  const auto both_ends = [&](std::size_t width) {
    std::memcpy(to, from, width);
    std::memcpy(to + size - width, from + size - width, width);
  };
  if (size > 32) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    both_ends(16);
  } else if (size >= 8) {
    both_ends(8);
  } else if (size >= 4) {
    both_ends(4);
  } else if (size > 0) {
    both_ends(1);
    to[size / 2] = from[size / 2];
  }
  return to + size;
}

inline std::size_t common_prefix(std::string_view a, std::string_view b) {
  const std::size_t size = std::min(a.size(), b.size());
  std::size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    const std::uint64_t differing = load<std::uint64_t>(a.data() + at) ^ load<std::uint64_t>(b.data() + at);
    if (differing != 0) return at + (static_cast<std::size_t>(std::countr_zero(differing)) / 8);
  }
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace rankfold

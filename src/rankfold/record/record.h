// An encoded key and value, and how they lie in a page: the two sizes, then the key, then the value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/bytes.h"

namespace rankfold {

// Views into padded bytes.
struct Record {
  std::string_view key;
  std::string_view value;
};

namespace framing {

// Two bytes hold both sizes, or this mark, which is followed by the sizes in eight bytes each.
inline constexpr std::size_t kLong = 255;
inline constexpr std::size_t kLongHeader = 17;

// `bound` is at least the size of the key and value together.
constexpr std::size_t header_size(std::size_t bound) { return bound < kLong ? 2 : kLongHeader; }
constexpr std::size_t framed_bound(std::size_t bound) { return header_size(bound) + bound; }

// Writes a record in place, and returns its end. `put_key` and `put_value` take a start and return an end.
template <class PutKey, class PutValue>
char* put(char* out, std::size_t bound, PutKey&& put_key, PutValue&& put_value) {
  char* key = out + header_size(bound);
  char* value = put_key(key);
  char* const end = put_value(value);
  const auto key_size = static_cast<std::uint64_t>(value - key);
  const auto value_size = static_cast<std::uint64_t>(end - value);
  if (bound < kLong) [[likely]] {
    store(out, static_cast<std::uint16_t>(key_size | (value_size << 8)));
  } else if (key_size < kLong && value_size < 256) {
    // The bound was generous, as it is for strings.
    std::memmove(store(out, static_cast<std::uint16_t>(key_size | (value_size << 8))), key,
                 key_size + value_size);
    return end - (kLongHeader - 2);
  } else {
    store(store(store(out, static_cast<std::uint8_t>(kLong)), key_size), value_size);
  }
  return end;
}

inline std::size_t framed_bound(const Record& record) {
  return framed_bound(record.key.size() + record.value.size());
}

inline char* put(char* out, const Record& record) {
  return put(
      out, record.key.size() + record.value.size(), [&](char* at) { return copy_bytes(at, record.key); },
      [&](char* at) { return copy_bytes(at, record.value); });
}

inline Record get(const char* at) {
  std::size_t key_size = static_cast<std::uint8_t>(at[0]);
  std::size_t value_size = static_cast<std::uint8_t>(at[1]);
  if (key_size == kLong) [[unlikely]] {
    key_size = load<std::uint64_t>(at + 1);
    value_size = load<std::uint64_t>(at + 9);
    at += kLongHeader - 2;
  }
  return {{at + 2, key_size}, {at + 2 + key_size, value_size}};
}

inline const char* end_of(const Record& framed) { return framed.value.data() + framed.value.size(); }

// The key and value of a framed record as one string: what a sort compares.
inline std::string_view joined(const Record& framed) {
  return {framed.key.data(), framed.key.size() + framed.value.size()};
}

// Calls f(record, its framed bytes) for each record of a page.
template <class F>
void for_each(std::string_view page, F&& f) {
  const char* const end = page.data() + page.size();
  for (const char* at = page.data(); at != end;) {
    const Record record = get(at);
    f(record, std::string_view(at, end_of(record)));
    at = end_of(record);
  }
}

}  // namespace framing
}  // namespace rankfold

#include "rankfold/table/formats/parquet/writing/packing.h"

#include <algorithm>
#include <array>
#include <bit>

#include "rankfold/base/bytes.h"

namespace rankfold::parquet::writing {
namespace {

// For a width of up to 56 bits. Zeros fill the last group of eight values.
template <class T>
void put_packed(std::string& out, std::span<const T> values, int width) {
  const std::size_t start = out.size();
  const std::size_t end = start + (divide_up(values.size(), 8) * static_cast<std::size_t>(width));
  out.resize(end + sizeof(std::uint64_t));
  char* at = out.data() + start;
  std::uint64_t pending = 0;
  int bits = 0;
  for (const T value : values) {
    pending |= std::uint64_t{value} << bits;
    bits += width;
    store(at, pending);
    at += bits >> 3;
    pending >>= bits & ~7;
    bits &= 7;
  }
  out.resize(end);
}

template <class T>
void put_any_runs(std::string& out, std::span<const T> values, int width) {
  // A run ends the packed values before it, which must be whole groups of eight.
  const std::size_t shortest_run = width < 4 ? 32 : 8;
  std::size_t start = 0;
  const auto pack_until = [&](std::size_t end) {
    if (end == start) return;
    put_varint(out, divide_up(end - start, 8) << 1 | 1);
    put_packed(out, values.subspan(start, end - start), width);
  };
  for (std::size_t at = 0; at + shortest_run <= values.size();) {
    const T value = values[at];
    unsigned differences = 0;
    for (std::size_t i = 1; i < 8; ++i) differences |= unsigned{values[at + i]} ^ value;
    std::size_t end = at + 8;
    while (differences == 0 && end < values.size() && values[end] == value) ++end;
    if (differences != 0 || end - at < shortest_run) {
      at += 8;
      continue;
    }
    pack_until(at);
    put_varint(out, (end - at) << 1);
    for (int bit = 0; bit < width; bit += 8) out.push_back(static_cast<char>(std::uint64_t{value} >> bit));
    start = at = end;
  }
  pack_until(values.size());
}

void put_signed(std::string& out, std::uint64_t value) { put_varint(out, value << 1 ^ (0 - (value >> 63))); }

}  // namespace

void put_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

void put_bits(std::string& out, std::span<const std::uint64_t> values) { put_packed(out, values, 1); }

void put_runs(std::string& out, std::span<const std::uint8_t> values, int width) {
  put_any_runs(out, values, width);
}

void put_runs(std::string& out, std::span<const std::uint32_t> values, int width) {
  put_any_runs(out, values, width);
}

void put_deltas(std::string& out, std::span<const std::uint64_t> values) {
  constexpr std::size_t kParts = 4;
  constexpr std::size_t kPart = 32;
  put_varint(out, kParts * kPart);
  put_varint(out, kParts);
  put_varint(out, values.size());
  put_signed(out, values[0]);
  for (std::size_t first = 1; first < values.size(); first += kParts * kPart) {
    const std::size_t count = std::min(kParts * kPart, values.size() - first);
    std::array<std::uint64_t, kParts * kPart> deltas{};
    auto least = static_cast<std::int64_t>(kDeltaRange);
    for (std::size_t i = 0; i < count; ++i) {
      deltas[i] = values[first + i] - values[first + i - 1];
      least = std::min(least, static_cast<std::int64_t>(deltas[i]));
    }
    for (std::size_t i = 0; i < count; ++i) deltas[i] -= static_cast<std::uint64_t>(least);
    put_signed(out, static_cast<std::uint64_t>(least));
    const std::size_t widths = out.size();
    out.append(kParts, '\0');
    for (std::size_t part = 0; part * kPart < count; ++part) {
      const auto some = std::span<const std::uint64_t>(deltas).subspan(part * kPart, kPart);
      std::uint64_t all_bits = 0;
      for (const std::uint64_t delta : some) all_bits |= delta;
      const int width = 64 - std::countl_zero(all_bits);
      out[widths + part] = static_cast<char>(width);
      put_packed(out, some, width);
    }
  }
}

}  // namespace rankfold::parquet::writing

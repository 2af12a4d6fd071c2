// Parquet's encodings of integers. Each appends to `out`.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace rankfold::parquet::writing {

// put_deltas() takes values that differ by less than this.
inline constexpr std::uint64_t kDeltaRange = std::uint64_t{1} << 54;

void put_varint(std::string& out, std::uint64_t value);
// A bit for each value, as PLAIN has booleans.
void put_bits(std::string& out, std::span<const std::uint64_t> values);
// RLE: runs of one value, and `width` bits for each value between them.
void put_runs(std::string& out, std::span<const std::uint8_t> values, int width);
void put_runs(std::string& out, std::span<const std::uint32_t> values, int width);
// DELTA_BINARY_PACKED, of at least one value.
void put_deltas(std::string& out, std::span<const std::uint64_t> values);

}  // namespace rankfold::parquet::writing

#include "rankfold/api/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace rankfold {
namespace {

void check_degrees(const char* name, double degrees, double limit) {
  if (std::abs(degrees) <= limit) return;
  throw BadRecord(fmt::format("{} {} is not between -{} and {}", name, degrees, limit, limit),
                  "Give degrees, check that longitude and latitude are not swapped");
}

}  // namespace

Tile Tile::at(double lon, double lat, unsigned zoom) {
  if (zoom < 1 || zoom > kLargestZoom) throw Error(fmt::format("a zoom is from 1 to {}.", kLargestZoom));
  check_degrees("longitude", lon, 180);
  check_degrees("latitude", lat, 90);
  // Both are measured from the middle of the map, so that the least step across it counts.
  const long double half = std::ldexp(1.0L, static_cast<int>(zoom) - 1);
  constexpr long double kPi = std::numbers::pi_v<long double>;
  const long double north = std::asinh(std::tan(std::clamp(lat, -89.0, 89.0) * kPi / 180)) / kPi;
  const auto x = static_cast<std::uint64_t>(half + std::floor(lon * half / 180));
  const auto y =
      static_cast<std::uint64_t>(std::clamp(half + std::floor(-north * half), 0.0L, (2 * half) - 1));
  // Only the low bits of x are read, which takes 180° to -180°.
  Tile tile;
  for (unsigned bit = zoom; bit-- > 0;)
    tile.code = (tile.code << 2) | (((y >> bit) & 1) << 1) | ((x >> bit) & 1);
  return tile;
}

std::optional<Tile> Tile::of(const Row& row, std::size_t lon, std::size_t lat, unsigned zoom) {
  const std::optional<Decimal> east = row.number(lon);
  const std::optional<Decimal> north = row.number(lat);
  if (east && north) return at(east->to_double(), north->to_double(), zoom);
  if (east || north)
    throw BadRecord(east ? "there is a longitude but no latitude" : "there is a latitude but no longitude");
  return std::nullopt;
}

std::string Tile::quadkey() const {
  std::string digits(static_cast<std::size_t>(std::bit_width(code)) / 2, '0');
  std::uint64_t rest = code;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, rest >>= 2)
    *digit = static_cast<char>('0' + (rest & 3));
  return digits;
}

// In long double, because the four terms nearly cancel, and because the C library picks its logarithm of a
// double by the instruction set.
Association Association::of(std::uint64_t count, std::uint64_t word_total, std::uint64_t part_total,
                            std::uint64_t total) {
  // Each cell of the 2 × 2 table is off its expected value by this much, over `total`.
  const auto excess =
      static_cast<long double>((__int128_t{count} * total) - (__int128_t{word_total} * part_total));
  const auto product = [](std::uint64_t a, std::uint64_t b) {
    return static_cast<long double>(a) * static_cast<long double>(b);
  };
  const auto term = [&](std::uint64_t cell, std::uint64_t row, std::uint64_t column, long double off) {
    return cell == 0 ? 0 : static_cast<long double>(cell) * std::log1p(off / product(row, column));
  };
  const std::uint64_t other_words = total - word_total;
  const std::uint64_t elsewhere = total - part_total;
  const long double g2 = 2 * (term(count, word_total, part_total, excess) +
                              term(word_total - count, word_total, elsewhere, -excess) +
                              term(part_total - count, other_words, part_total, -excess) +
                              term(other_words - (part_total - count), other_words, elsewhere, excess));
  return {count, static_cast<double>(std::log2(product(count, total) / product(word_total, part_total))),
          static_cast<double>(std::copysign(g2, excess))};
}

}  // namespace rankfold

#include "rankfold/sketch/datasketches.h"

#include <fmt/core.h>

#include "rankfold/base/error.h"
#include "rankfold/sketch/packing.h"

namespace rankfold {
namespace {

using packing::append;
using packing::take;
using Coupon = HyperLogLog::Coupon;

enum Mode : std::uint8_t { kList, kSet, kRegisters };
enum Width : std::uint8_t { kHll4, kHll6, kHll8 };
enum Flag : std::uint8_t { kEmpty = 4, kCompact = 8, kOutOfOrder = 16 };

constexpr std::uint8_t kSerialVersion = 1;
constexpr std::uint8_t kFamily = 7;
constexpr std::size_t kListSlots = 8;
constexpr unsigned kException = 15;  // An HLL_4 register whose value is listed after the registers.

struct Preamble {
  std::uint8_t ints;  // The size of all that precedes the coupons or registers.
  std::uint8_t version;
  std::uint8_t family;
  std::uint8_t bits;
  std::uint8_t table_bits;
  std::uint8_t flags;
  std::uint8_t count_or_base;  // The coupons in a list, or what HLL_4 adds to each register.
  std::uint8_t width_and_mode;
};

struct RegisterTotals {
  double history_estimate;
  double sum_below_32;  // Of 2^-value.
  double sum_from_32;
  std::uint32_t at_base;
  std::uint32_t exceptions;
};

constexpr std::uint8_t preamble_ints(unsigned mode) { return mode == kRegisters ? 10 : mode == kSet ? 3 : 2; }

[[noreturn]] void throw_damaged() { throw Error("the sketch is damaged: its parts contradict each other"); }

// A compact sketch lists its coupons; an updatable one holds a table with free slots.
std::vector<Coupon> take_coupons(std::string_view& bytes, const Preamble& preamble, std::size_t count) {
  if (preamble.table_bits > HyperLogLog::kAddressBits) throw_damaged();
  const std::size_t slots =
      (preamble.flags & kCompact) != 0 || count == 0 ? count : std::size_t{1} << preamble.table_bits;
  std::vector<Coupon> coupons;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const auto coupon = take<Coupon>(bytes);
    if (coupon == 0) continue;
    if (coupon >> HyperLogLog::kAddressBits == 0) throw_damaged();
    coupons.push_back(coupon);
  }
  if (coupons.size() != count) throw_damaged();
  return coupons;
}

RegisterTotals totals_of(std::span<const std::uint8_t> registers, std::uint8_t base) {
  RegisterTotals totals{};
  for (const std::uint8_t value : registers) {
    (value < 32 ? totals.sum_below_32 : totals.sum_from_32) +=
        1 / static_cast<double>(std::uint64_t{1} << value);
    totals.at_base += value == base ? 1 : 0;
  }
  return totals;
}

HyperLogLog take_registers(std::string_view& bytes, const Preamble& preamble, unsigned width) {
  const auto stated = take<RegisterTotals>(bytes);
  std::vector<std::uint8_t> registers(std::size_t{1} << preamble.bits);
  const std::size_t bits = 4 + 2 * width;
  const std::string_view packed = take(bytes, registers.size() * bits / 8 + (width == kHll6 ? 1 : 0));
  const std::uint8_t base = width == kHll4 ? preamble.count_or_base : 0;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    std::uint16_t pair = 0;
    packed.copy(reinterpret_cast<char*>(&pair), sizeof pair, i * bits / 8);
    registers[i] = static_cast<std::uint8_t>(base + (unsigned{pair} >> i * bits % 8) % (1U << bits));
  }
  for (const Coupon exception : take_coupons(bytes, preamble, stated.exceptions)) {
    std::uint8_t& value = registers[exception % registers.size()];
    if (width != kHll4 || value != base + kException) throw_damaged();
    value = static_cast<std::uint8_t>(exception >> HyperLogLog::kAddressBits);
  }
  HyperLogLog sketch = HyperLogLog::from_registers(preamble.bits, registers);

  // The format has no checksum, but its sums are exact and serve as one. Their Java library may leave them
  // stale after a union, and says so with a flag.
  constexpr std::uint8_t kStaleTotals = 32;
  if ((preamble.flags & kStaleTotals) == 0 &&
      totals_of(registers, base).sum_below_32 != stated.sum_below_32) {
    throw_damaged();
  }
  return sketch;
}

}  // namespace

std::string to_datasketches(const HyperLogLog& sketch) {
  const std::vector<Coupon> coupons = sketch.coupons();
  const Mode mode = !sketch.registers().empty() ? kRegisters : coupons.size() < kListSlots ? kList : kSet;
  Preamble preamble{preamble_ints(mode),
                    kSerialVersion,
                    kFamily,
                    static_cast<std::uint8_t>(sketch.bits()),
                    0,
                    kCompact | kOutOfOrder,
                    0,
                    static_cast<std::uint8_t>(kHll8 << 2 | mode)};
  if (mode == kList) {
    preamble.table_bits = 3;
    preamble.count_or_base = static_cast<std::uint8_t>(coupons.size());
    if (coupons.empty()) preamble.flags |= kEmpty;
  } else if (mode == kSet) {
    // Their table has at least 32 slots, and is at most three quarters full.
    preamble.table_bits = 5;
    while (4 * coupons.size() > std::size_t{3} << preamble.table_bits) ++preamble.table_bits;
  }
  std::string bytes;
  append(bytes, preamble);
  if (mode == kSet) append(bytes, static_cast<std::uint32_t>(coupons.size()));
  if (mode == kRegisters) append(bytes, totals_of(sketch.registers(), 0));
  for (const Coupon coupon : coupons) append(bytes, coupon);
  bytes.insert(bytes.end(), sketch.registers().begin(), sketch.registers().end());
  return bytes;
}

HyperLogLog from_datasketches(std::string_view bytes) {
  const auto preamble = take<Preamble>(bytes);
  if (preamble.family != kFamily) throw Error("not a HyperLogLog sketch of Apache DataSketches");
  if (preamble.version != kSerialVersion) {
    throw Error(fmt::format("the sketch has serial version {}, and only {} is known", preamble.version,
                            kSerialVersion));
  }
  const unsigned mode = preamble.width_and_mode % 4;
  const unsigned width = preamble.width_and_mode / 4;
  if (mode > kRegisters || width > kHll8 || preamble.ints != preamble_ints(mode)) throw_damaged();

  HyperLogLog sketch(preamble.bits);
  if (mode == kRegisters) {
    sketch = take_registers(bytes, preamble, width);
  } else {
    const std::size_t count = mode == kSet ? take<std::uint32_t>(bytes) : preamble.count_or_base;
    for (const Coupon coupon : take_coupons(bytes, preamble, count)) sketch.add_coupon(coupon);
  }
  // Only the free slots of an updatable sketch's table may follow.
  if (bytes.find_first_not_of('\0') != std::string_view::npos) throw_damaged();
  return sketch;
}

}  // namespace rankfold

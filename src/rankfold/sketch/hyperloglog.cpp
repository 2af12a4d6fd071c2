#include "rankfold/sketch/hyperloglog.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

constexpr std::size_t kMaxValue = 63;
constexpr double kDeviations = 1.96;  // For 95%.
// The estimate's relative variance is this over the number of registers, for many keys: 3 ln 2 - 1.
constexpr double kVariance = 3 * std::numbers::ln2 - 1;

[[noreturn]] void throw_invalid() { throw Error("a HyperLogLog sketch holds impossible values"); }

std::uint64_t round_count(double value) { return static_cast<std::uint64_t>(std::min(value + 0.5, 0x1p63)); }

// Ertl's σ: what the share x of registers that are still zero adds to the harmonic sum.
double sigma(double x) {
  double sum = x;
  for (double weight = 1; x > 0x1p-100; weight *= 2) {
    x *= x;
    sum += x * weight;
  }
  return sum;
}

// Two keys share a coupon once in 3 * 2^26 times.
Estimate estimate_from_coupons(std::uint64_t count) {
  const auto seen = static_cast<double>(count);
  const double hidden = seen * seen / (6 << HyperLogLog::kAddressBits);
  const double margin = kDeviations * std::sqrt(hidden);
  return {round_count(seen + hidden), round_count(seen + std::max(hidden - margin, 0.0)),
          round_count(seen + hidden + margin)};
}

// The improved estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches" (2017).
// Its correction for full registers is left out: they fill only after 2^62 keys each.
Estimate estimate_from_registers(std::span<const std::uint8_t> registers) {
  std::array<std::uint32_t, kMaxValue + 1> histogram{};
  for (const std::uint8_t value : registers) ++histogram[value];
  const auto size = static_cast<double>(registers.size());
  const double zeros = histogram[0] / size;
  if (zeros == 1) return {0, 0, 0};
  double sum = 0;
  for (std::size_t value = kMaxValue; value > 0; --value) sum = (sum + histogram[value]) / 2;
  const double raw = size / (2 * std::numbers::ln2) / (sum / size + sigma(zeros));

  // Bias and variance both go from 1/2 for few keys to kVariance for many, over the number of registers.
  // The curves between those limits are fitted to simulations.
  const double load = raw / size;
  const double bias = kVariance - (kVariance - 0.5) / (1 + load * (0.3 + 0.08 * load));
  const double variance = kVariance - (kVariance - 0.5) / (1 + load * (0.2 + 0.055 * load));
  const double value = raw * (1 - bias / size);
  // It is the inverse of the raw estimate that is nearly normal, with a longer tail for few registers.
  const double margin = kDeviations * std::sqrt(variance / size) * (1 + 1.7 / size);
  const std::uint64_t filled = registers.size() - histogram[0];
  return {std::max(round_count(value), filled), std::max(round_count(raw / (1 + margin)), filled),
          std::max(round_count(raw / (1 - margin)), filled)};
}

}  // namespace

HyperLogLog::HyperLogLog(int bits) : bits_(bits) {
  if (bits < kMinBits || bits > kMaxBits) {
    throw Error(fmt::format("a HyperLogLog sketch has {} to {} bits, not {}", kMinBits, kMaxBits, bits));
  }
}

HyperLogLog HyperLogLog::from_registers(int bits, std::span<const std::uint8_t> registers) {
  HyperLogLog sketch(bits);
  if (registers.size() != std::size_t{1} << bits || std::ranges::max(registers) > kMaxValue) throw_invalid();
  sketch.registers_.assign(registers.begin(), registers.end());
  return sketch;
}

// Where DataSketches changes to registers, so that every state of ours is one of theirs; but always fewer
// bytes than the registers.
std::size_t HyperLogLog::most_coupons() const {
  const std::size_t registers = std::size_t{1} << bits_;
  return bits_ < 8 ? std::min<std::size_t>(7, registers / sizeof(Coupon) - 1) : registers * 3 / 32;
}

void HyperLogLog::add_sparse(Coupon coupon) {
  if (4 * std::size_t{coupon_count_} >= 3 * table_.size()) {
    coupon_count_ = 0;
    add_all(std::exchange(table_, std::vector<Coupon>(std::max<std::size_t>(4, 2 * table_.size()))));
  }
  const std::size_t mask = table_.size() - 1;
  std::size_t slot = home_of(coupon);
  while (table_[slot] != 0 && table_[slot] != coupon) slot = (slot + 1) & mask;
  if (std::exchange(table_[slot], coupon) == 0 && ++coupon_count_ > most_coupons()) make_dense();
}

void HyperLogLog::add_all(std::span<const Coupon> table) {
  for (const Coupon coupon : table) {
    if (coupon != 0) add_coupon(coupon);
  }
}

void HyperLogLog::make_dense() {
  registers_.resize(std::size_t{1} << bits_);
  coupon_count_ = 0;
  add_all(std::exchange(table_, {}));
}

void HyperLogLog::merge(const HyperLogLog& other) {
  if (bits_ != other.bits_) {
    throw Error(
        fmt::format("cannot merge HyperLogLog sketches of {} and {} bits. Make them with the same --bits.",
                    bits_, other.bits_));
  }
  if (this == &other) return;
  if (other.registers_.empty()) return add_all(other.table_);
  make_dense();
  std::ranges::transform(registers_, other.registers_, registers_.begin(),
                         [](std::uint8_t a, std::uint8_t b) { return std::max(a, b); });
}

Estimate HyperLogLog::estimate() const {
  return registers_.empty() ? estimate_from_coupons(coupon_count_) : estimate_from_registers(registers_);
}

std::vector<HyperLogLog::Coupon> HyperLogLog::coupons() const {
  std::vector<Coupon> coupons = table_;
  std::erase(coupons, 0);
  std::ranges::sort(coupons);
  return coupons;
}

std::size_t HyperLogLog::encoded_size() const {
  return 1 + registers_.size() + coupon_count_ * sizeof(Coupon);
}

void HyperLogLog::encode(char* out) const {
  out = copy_bytes(store(out, static_cast<std::uint8_t>(bits_)), bytes_of(registers()));
  for (const Coupon coupon : coupons()) out = store(out, coupon);
}

HyperLogLog HyperLogLog::decode(std::string_view bytes) {
  if (bytes.size() % sizeof(Coupon) != 1) throw_invalid();
  HyperLogLog sketch(bytes[0]);
  bytes.remove_prefix(1);
  if (bytes.size() > sketch.most_coupons() * sizeof(Coupon)) {
    return from_registers(sketch.bits_, {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
  }
  if (!bytes.empty()) sketch.table_.resize(std::max<std::size_t>(4, std::bit_ceil(bytes.size() / 3 + 1)));
  for (std::size_t place = 0; place < bytes.size(); place += sizeof(Coupon)) {
    const auto coupon = load<Coupon>(bytes.data() + place);
    if (coupon >> kAddressBits == 0) throw_invalid();
    sketch.add_coupon(coupon);
  }
  return sketch;
}

}  // namespace rankfold

// Counts distinct keys in at most 2^bits bytes, with a relative standard error of 1.04 / sqrt(2^bits).
// Its state depends only on the set of keys, never on the order of adding or merging.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/sketch/estimate.h"
#include "rankfold/sketch/key_hash.h"

namespace rankfold {

class HyperLogLog {
 public:
  static constexpr int kMinBits = 4;
  static constexpr int kMaxBits = 21;
  static constexpr int kDefaultBits = 14;

  // All that the sketch needs of a key, as in DataSketches: 26 bits of address under a value of 1 to 63.
  // A small sketch keeps the coupons themselves, and is then nearly exact.
  using Coupon = std::uint32_t;
  static constexpr int kAddressBits = 26;

  static Coupon coupon_of(KeyHash hash) {
    const auto value = static_cast<Coupon>(std::countl_zero(hash.second | 2) + 1);
    return value << kAddressBits | static_cast<Coupon>(hash.first % (1 << kAddressBits));
  }

  explicit HyperLogLog(int bits = kDefaultBits);
  // One byte for each of the 2^bits registers.
  static HyperLogLog from_registers(int bits, std::span<const std::uint8_t> registers);

  void add(std::string_view key) { add_coupon(coupon_of(hash_key(key))); }

  void add_coupon(Coupon coupon) {
    if (registers_.empty()) return add_sparse(coupon);
    std::uint8_t& slot = registers_[coupon & (registers_.size() - 1)];
    const auto value = static_cast<std::uint8_t>(coupon >> kAddressBits);
    if (value > slot) [[unlikely]]
      slot = value;
  }

  // Lets a batch of additions to many sketches wait for memory once.
  void prefetch(Coupon coupon) const {
    if (!registers_.empty()) fetch_early(&registers_[coupon & (registers_.size() - 1)]);
    if (!table_.empty()) fetch_early(&table_[home_of(coupon)]);
  }

  // Throws unless both have the same bits.
  void merge(const HyperLogLog& other);

  // The bounds hold 95% of the time.
  Estimate estimate() const;

  int bits() const { return bits_; }
  // Empty while the sketch is small.
  std::span<const std::uint8_t> registers() const { return registers_; }
  // Sorted; empty once the sketch has registers.
  std::vector<Coupon> coupons() const;
  std::size_t heap_bytes() const { return registers_.size() + table_.size() * sizeof(Coupon); }

  // The bits in one byte, then the registers, or the coupons if those are fewer bytes.
  std::size_t encoded_size() const;
  void encode(char* out) const;
  static HyperLogLog decode(std::string_view bytes);

 private:
  // Coupons arrive in sorted or table order when merging; mixing in the size keeps them from clustering.
  std::size_t home_of(Coupon coupon) const {
    return scale_hash(scramble(coupon + table_.size()), table_.size());
  }
  std::size_t most_coupons() const;
  void add_sparse(Coupon coupon);
  void add_all(std::span<const Coupon> table);
  void make_dense();

  int bits_;
  std::uint32_t coupon_count_ = 0;
  std::vector<Coupon> table_;  // Open addressing; 0 is free.
  std::vector<std::uint8_t> registers_;
};

}  // namespace rankfold

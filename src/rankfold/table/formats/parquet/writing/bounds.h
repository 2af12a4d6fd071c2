// The least and the greatest value of a chunk, for its statistics.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/table/formats/parquet/writing/leaf_type.h"

namespace rankfold::parquet::writing {

// The bytes that PLAIN gives a value that is held in 64 bits, and that statistics give a boolean.
std::size_t width_of(LeafType type);

class NumberBounds {
 public:
  explicit NumberBounds(LeafType type);

  void add(std::uint64_t value) {
    const std::uint64_t key = key_of(value);
    least_ = std::min(least_, key);
    greatest_ = std::max(greatest_, key);
  }
  void add(const NumberBounds& other) {
    least_ = std::min(least_, other.least_);
    greatest_ = std::max(greatest_, other.greatest_);
  }
  // For integers.
  std::uint64_t range() const { return greatest_ - least_; }
  void put_into(Statistics& statistics) const;

 private:
  // Keys order as the values do.
  std::uint64_t key_of(std::uint64_t value) const {
    return value ^ ((value & sign_) != 0 ? negative_flip_ : sign_);
  }
  std::uint64_t value_of(std::uint64_t key) const {
    return key ^ ((key & sign_) == 0 ? negative_flip_ : sign_);
  }

  LeafType type_;
  std::uint64_t sign_;
  std::uint64_t negative_flip_;
  std::uint64_t least_ = ~std::uint64_t{0};
  std::uint64_t greatest_ = 0;
};

class ByteBounds {
 public:
  explicit ByteBounds(LeafType type) : type_(type) {}

  void add(std::string_view value);
  void put_into(Statistics& statistics) const;

 private:
  LeafType type_;
  bool is_empty_ = true;
  // Their first bytes.
  std::string least_;
  std::string greatest_;
};

}  // namespace rankfold::parquet::writing

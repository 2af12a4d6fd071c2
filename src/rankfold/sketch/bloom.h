// A Bloom filter that keeps all the bits of a key in one cache line. It never misses a key that was added.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/sketch/key_hash.h"

namespace rankfold {

// Where a key's bits lie. It works on any piece of a filter, so that a large one need never be whole in
// memory.
struct BloomShape {
  static constexpr std::uint64_t kBlockWords = 8;

  std::uint64_t words = 1;  // Of 64 bits: whole blocks, or less than one.
  std::uint32_t hashes = 1;

  bool is_valid() const { return words != 0 && words % block_words() == 0 && hashes != 0 && hashes <= 64; }

  std::uint64_t block_words() const { return std::min(words, kBlockWords); }

  // The first word of the key's block. It rises with the hash.
  std::uint64_t block_start(std::uint64_t hash) const {
    return scale_hash(hash, words / kBlockWords) * kBlockWords;
  }

  void set(std::uint64_t* block, std::uint64_t hash) const {
    for_each_bit(hash, [&](std::uint64_t bit) { block[bit / 64] |= std::uint64_t{1} << bit % 64; });
  }

  bool test(const std::uint64_t* block, std::uint64_t hash) const {
    std::uint64_t all = 1;
    for_each_bit(hash, [&](std::uint64_t bit) { all &= block[bit / 64] >> bit % 64; });
    return all != 0;
  }

  bool operator==(const BloomShape&) const = default;

 private:
  template <class F>
  void for_each_bit(std::uint64_t hash, F f) const {
    const std::uint64_t bits = 64 * block_words();
    for (std::uint32_t left = hashes; left != 0; --left) {
      hash = next_hash(hash);
      f((hash >> 32) * bits >> 32);
    }
  }
};

// The smallest filters that give a rate of false positives. Making one takes about a millisecond.
class BloomSizer {
 public:
  static constexpr double kMinError = 1e-9;
  static constexpr double kMaxError = 0.5;

  explicit BloomSizer(double error);

  BloomShape shape_for(std::uint64_t keys) const;

 private:
  std::uint32_t hashes_ = 0;
  double keys_per_block_ = 0;
};

class BloomFilter {
 public:
  BloomFilter() : BloomFilter(BloomShape{}) {}
  explicit BloomFilter(BloomShape shape);
  BloomFilter(std::uint64_t capacity, double error) : BloomFilter(BloomSizer(error).shape_for(capacity)) {}

  void add(std::string_view key) { add_hash(hash_key(key).first); }
  bool contains(std::string_view key) const { return contains_hash(hash_key(key).first); }

  // Any well-mixed 64-bit hash serves, if both sides use the same.
  void add_hash(std::uint64_t hash) { shape_.set(words().data() + shape_.block_start(hash), hash); }
  bool contains_hash(std::uint64_t hash) const {
    return shape_.test(words().data() + shape_.block_start(hash), hash);
  }
  void prefetch(std::uint64_t hash) const { fetch_early(words().data() + shape_.block_start(hash)); }

  // Throws unless the shapes are equal.
  void merge(const BloomFilter& other);

  std::size_t encoded_size() const;
  void encode(char* out) const;
  static BloomFilter decode(std::string_view bytes);

  BloomShape shape() const { return shape_; }
  // Filters of one shape merge by OR-ing these.
  std::span<std::uint64_t> words() {
    return {reinterpret_cast<std::uint64_t*>(blocks_.data()), shape_.words};
  }
  std::span<const std::uint64_t> words() const {
    return {reinterpret_cast<const std::uint64_t*>(blocks_.data()), shape_.words};
  }

 private:
  struct alignas(64) Block {
    std::uint64_t words[BloomShape::kBlockWords];
  };

  BloomShape shape_;
  std::vector<Block> blocks_;
};

}  // namespace rankfold

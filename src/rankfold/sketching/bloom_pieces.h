// Bloom filters of any size, built and queried a piece at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/sketch/bloom.h"
#include "rankfold/sketching/sketch_file.h"

namespace rankfold {

// The last piece of a filter may be shorter. It is part of the file format.
inline constexpr std::uint64_t kBloomPieceWords = 2048;

inline std::uint64_t bloom_pieces(BloomShape shape) { return divide_up(shape.words, kBloomPieceWords); }
inline std::uint64_t bloom_piece_of(BloomShape shape, std::uint64_t hash) {
  return shape.block_start(hash) / kBloomPieceWords;
}

// A piece under construction. It lists its keys' hashes for as long as that is smaller than its bits, so a
// filter that does not fit in memory costs no more to build than a shuffle of the hashes.
class BloomPiece {
 public:
  // A key's hash on its way to its piece. Without one, it only makes the piece exist.
  struct Addition {
    BloomShape shape;
    std::uint64_t piece;
    std::optional<std::uint64_t> hash;
  };

  BloomPiece(BloomShape shape, std::uint64_t number) : shape_(shape), number_(number) {}

  void add(std::uint64_t hash);
  void prefetch(const Addition& addition) const {
    if (addition.hash && has_bits())
      fetch_early(&words_[shape_.block_start(*addition.hash) % kBloomPieceWords]);
  }
  void merge(const BloomPiece& other);
  BloomShape shape() const { return shape_; }
  std::vector<std::uint64_t> bits() const;

  std::size_t encoded_size() const;
  void encode(char* out) const;
  static BloomPiece decode(std::string_view bytes);

 private:
  std::size_t size() const { return std::min(kBloomPieceWords, shape_.words - number_ * kBloomPieceWords); }
  bool has_bits() const { return words_.size() == size(); }

  BloomShape shape_;
  std::uint64_t number_;
  std::vector<std::uint64_t> words_;  // The bits, or fewer hashes.
};

// The share of absent keys that get past `piece`, as a part of its filter's: the filter's pieces add up to
// its rate of false positives.
double bloom_error_share(const SketchPiece& piece, std::uint32_t hashes);

// Asks the filters of a file. It reads a piece when it is first needed, and keeps as many as the budget
// allows.
class SavedFilters {
 public:
  SavedFilters(SketchReader& reader, Memory& memory);

  // Calls f(the filter's name, whether it may hold `key`) for each filter.
  template <class F>
  void query(std::string_view key, F&& f) {
    const std::uint64_t hash = hash_key(key).first;
    for (std::uint64_t first = 0; first < reader_.pieces();) {
      const BloomShape shape = piece(first).shape;
      const std::uint64_t start = shape.block_start(hash);
      const Loaded& loaded = piece(first + start / kBloomPieceWords);
      f(std::string_view(loaded.name), shape.test(&loaded.words.at(start % kBloomPieceWords), hash));
      first += bloom_pieces(shape);
    }
  }

 private:
  struct Loaded {
    std::uint64_t number = ~std::uint64_t{0};
    std::string name;
    BloomShape shape;
    std::vector<std::uint64_t> words;
  };

  const Loaded& piece(std::uint64_t number);

  SketchReader& reader_;
  const Memory& memory_;
  std::vector<Loaded> slots_;  // A piece's slot is the low bits of its number.
  Loaded passing_;             // The last piece whose name there was no room to keep.
  Lease lease_;
};

}  // namespace rankfold

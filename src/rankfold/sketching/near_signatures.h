// The signatures by which near duplicates are found, and how they are cut into bands and compared.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/memory.h"
#include "rankfold/sketch/minhash_ngrams.h"

namespace rankfold {

struct NearOptions {
  static constexpr double kLeastSimilarity = 0.3;

  double similarity = 0.8;   // Of two texts' sets of n-grams, by Jaccard. From kLeastSimilarity to 1.
  std::uint64_t ngrams = 5;  // The words in an n-gram.

  // Throws UsageError unless near_duplicates() can work with these.
  void check() const;
};

namespace detail {

// A signature is one digest of a text's MinHash, or two. A band is some consecutive slots of them, its rows.
// At a similarity of 1 there are no bands, and a signature is a hash of the whole set of n-grams.
class Banding {
 public:
  explicit Banding(double similarity);

  std::size_t bands() const { return bands_; }
  std::size_t rows() const { return rows_; }
  // Bands of few rows take two bytes a row, or unrelated texts of a large corpus would share them.
  unsigned digests() const { return rows_ < 6 ? 2 : 1; }

  // Signatures get the same bucket if they agree in all rows of the band.
  std::uint64_t bucket(std::string_view signature, std::size_t band) const;

  // The part of a signature that is compared.
  static std::string_view digest(std::string_view signature) { return signature.substr(0, MinHash::kSlots); }
  // In how many slots the digests of two texts must agree to show this similarity.
  static std::size_t least_agreeing(double similarity);

 private:
  std::size_t bands_ = 0;
  std::size_t rows_ = 0;
};

class TextSigner {
 public:
  TextSigner(Memory& memory, const NearOptions& options);

  // The result is valid until the next call.
  std::string_view sign(std::string_view text);

 private:
  std::string_view hash_whole_set(std::string_view text);

  NgramHasher hasher_;
  Banding banding_;
  Buffer ngrams_;
  std::array<char, 2 * MinHash::kSlots> signature_{};
};

}  // namespace detail
}  // namespace rankfold

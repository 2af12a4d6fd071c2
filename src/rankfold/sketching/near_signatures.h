// The signatures by which near duplicates are found, and how they are cut into bands and compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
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

// A band is some consecutive slots of a MinHash, its rows. A signature is the MinHash's digest, and then a
// tag for each band. The tag is a hash of the whole rows. Without it, texts that share a passage would often
// meet in a bucket because a byte of their digests agrees by chance.
//
// At a similarity of 1 there are no bands, and a signature is a hash of the whole set of n-grams.
class Banding {
 public:
  explicit Banding(double similarity);

  std::size_t bands() const { return bands_; }
  std::size_t rows() const { return rows_; }

  std::size_t signature_size() const { return bands_ == 0 ? sizeof(KeyHash) : start_of_tag(bands_); }
  void write_signature(const MinHash& sketch, char* out) const;

  // Signatures get the same bucket if they agree in all rows of the band.
  std::uint64_t bucket(std::string_view signature, std::size_t band) const {
    // Every band has three rows or more, and a byte holds its number.
    const std::uint64_t first_rows = load<std::uint32_t>(&signature[band * rows_]);
    return (std::uint64_t{load<Tag>(&signature[start_of_tag(band)])} << 32) | ((first_rows & 0xFFFFFF) << 8) |
           band;
  }

  // The part of a signature that is compared.
  static std::string_view digest(std::string_view signature) { return signature.substr(0, MinHash::kSlots); }
  // In how many slots the digests of two texts must agree to show this similarity.
  static std::size_t least_agreeing(double similarity);

 private:
  using Tag = std::uint32_t;
  static std::size_t start_of_tag(std::size_t band) { return MinHash::kSlots + (band * sizeof(Tag)); }

  std::size_t bands_ = 0;
  std::size_t rows_ = 0;
};

class TextSigner {
 public:
  TextSigner(Memory& memory, const NearOptions& options);

  // The result is valid until the next call.
  std::string_view sign(std::string_view text);

 private:
  KeyHash hash_whole_set(std::string_view text);

  NgramHasher hasher_;
  Banding banding_;
  Buffer ngrams_;
  std::string signature_;
};

}  // namespace detail
}  // namespace rankfold

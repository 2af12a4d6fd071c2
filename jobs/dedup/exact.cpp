#include "rankfold/jobs/dedup/exact.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "rankfold/base/hash.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using RowNumber = std::uint64_t;

// Makes one string of a key's cells, which is valid until the next call.
class KeyBytes {
 public:
  explicit KeyBytes(KeyCells key) : key_(key) {}

  std::string_view operator()(const Row& row) {
    if (key_.count == 1) return row[key_.first];
    const Cells cells(row.cells().subspan(key_.first, key_.count));
    if (const std::size_t bound = encoded_bound(cells) + kPadding; bytes_.size() < bound)
      bytes_.resize(bound);
    return {bytes_.data(), encode<Form::kKeyTail>(bytes_.data(), cells)};
  }

 private:
  KeyCells key_;
  std::string bytes_;
};

// A hash is this mark, which UTF-8 never has, and eight bytes.
constexpr char kHashMark = '\xFF';
constexpr std::size_t kHashSize = 1 + sizeof(std::uint64_t);
// To move a key this short costs less than to read it again.
constexpr std::size_t kLongestOwnFingerprint = 64;

bool is_hash(std::string_view fingerprint) {
  return fingerprint.size() == kHashSize && fingerprint.front() == kHashMark;
}

bool needs_hash(std::string_view key) { return key.size() > kLongestOwnFingerprint || is_hash(key); }

// Collective. Tests set the variable to make hashes collide.
std::uint64_t dedup_hash_bits(World& world) {
  const char* const bits = std::getenv("RANKFOLD_DEDUP_HASH_BITS");  // NOLINT(concurrency-mt-unsafe)
  return world.min(bits != nullptr ? std::clamp<std::uint64_t>(std::strtoull(bits, nullptr, 10), 1, 64) : 64);
}

Numbered<std::string_view> fingerprints_of(NumberedTable& rows, KeyCells cells, const EmptyKeys& empty) {
  const std::uint64_t bits = dedup_hash_bits(rows.whole().rows.context().world);
  return rows.summaries(bits == 64 ? "fingerprint" : "fingerprint in " + std::to_string(bits) + " bits",
                        [key_of = KeyBytes(cells), bits, empty,
                         hash = std::array<char, 2 * kHashSize>{kHashMark}](const Row& row) mutable {
                          empty.count(row);
                          const std::string_view key = key_of(row);
                          if (!needs_hash(key)) return key;
                          store(&hash[1], hash_bytes(key) >> (64 - bits));
                          return std::string_view(hash.data(), kHashSize);
                        });
}

// The first row that has a fingerprint, and whether another has it too.
struct FirstRow {
  std::uint64_t bits;

  static FirstRow of(RowNumber number) { return {number << 1}; }
  static FirstRow of_both(FirstRow a, FirstRow b) { return {std::min(a.bits, b.bits) | 1}; }
  RowNumber number() const { return bits >> 1; }
  bool is_alone() const { return (bits & 1) == 0; }
};

// The first rows of those fingerprints for which settles(fingerprint, FirstRow) is true.
template <class Settles>
NumberSet settled_rows(const Numbered<std::string_view>& fingerprints, Settles settles) {
  const auto firsts =
      fingerprints.records()
          .map([](RowNumber number, std::string_view fingerprint) {
            return std::pair(fingerprint, FirstRow::of(number));
          })
          .reduce_by_key([](FirstRow a, FirstRow b) { return FirstRow::of_both(a, b); })
          .template flat_map<RowNumber>([settles](std::string_view fingerprint, FirstRow first, auto& emit) {
            if (settles(fingerprint, first)) emit(first.number());
          });
  return {firsts, fingerprints.count()};
}

auto keys_and_numbers(NumberedTable& rows, KeyCells cells, Choice choice) {
  return rows.keys(std::move(choice))
      .map([key_of = KeyBytes(cells)](RowNumber number, const Row& row) mutable {
        return std::pair(key_of(row), number);
      });
}

constexpr auto kEarlierRow = [](RowNumber a, RowNumber b) { return std::min(a, b); };

}  // namespace

NumberSet first_of_each_key(NumberedTable& rows, KeyCells key, const EmptyKeys& empty) {
  const Numbered<std::string_view> fingerprints = fingerprints_of(rows, key, empty);
  NumberSet settled = settled_rows(fingerprints, [](std::string_view fingerprint, FirstRow first) {
    return first.is_alone() || !is_hash(fingerprint);
  });
  const auto doubtful =
      fingerprints.records(all_but(settled))
          .flat_map<RowNumber>([](RowNumber number, std::string_view fingerprint, auto& emit) {
            if (is_hash(fingerprint)) emit(number);
          });
  const NumberSet unsettled(doubtful, rows.count());
  if (unsettled.size() == 0) return settled;
  return settled.with(keys_and_numbers(rows, key, only(unsettled))
                          .reduce_by_key(kEarlierRow)
                          .map([](std::string_view, RowNumber first) { return first; }));
}

Dataset<RowNumber, RowNumber> repeats_of_keys(NumberedTable& rows, KeyCells key, const EmptyKeys& empty) {
  const NumberSet unique = settled_rows(fingerprints_of(rows, key, empty),
                                        [](std::string_view, FirstRow first) { return first.is_alone(); });
  const auto others = keys_and_numbers(rows, key, all_but(unique));
  return quiet_join(others, others.reduce_by_key(kEarlierRow))
      .flat_map<RowNumber, RowNumber>([](std::string_view, RowNumber row, RowNumber first, auto& emit) {
        if (row != first) emit(row, first);
      });
}

}  // namespace rankfold

#include "rankfold/sketching/near_links.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "rankfold/dataset/quiet_join.h"
#include "rankfold/sketching/near_signatures.h"

namespace rankfold::detail {
namespace {

using TextId = std::uint64_t;
using BucketKey = std::uint64_t;
using Signature = std::string_view;
using TextLinks = Dataset<TextId, TextId>;

// All pairs are compared in a bucket of up to so many texts. A larger one is crowded.
constexpr std::uint64_t kMostInBucket = 256;

// The texts that have one signature.
struct Copies {
  TextId first;
  std::uint64_t count;
};
using DifferentSignatures = Dataset<Signature, Copies>;

// A bucket that holds several texts.
struct SharedBucket {
  BucketKey key;
  std::uint64_t size;

  bool is_crowded() const { return size > kMostInBucket; }
};
using Memberships = Dataset<TextId, SharedBucket>;

// Links each text to the first that has its signature.
auto link_copies(const Dataset<TextId, Signature>& signatures, const DifferentSignatures& different) {
  const auto texts =
      signatures.map([](TextId id, Signature signature) { return std::pair(hash_key(signature), id); });
  const auto firsts = different.flat_map<KeyHash, TextId>([](Signature signature, Copies copies, auto& emit) {
    if (copies.count > 1) emit(hash_key(signature), copies.first);
  });
  return quiet_join(texts, firsts).flat_map<TextId, TextId>([](KeyHash, TextId id, TextId first, auto& emit) {
    if (id != first) emit(id, first);
  });
}

auto digests_of(const DifferentSignatures& different) {
  return different.map(
      [](Signature signature, Copies copies) { return std::pair(copies.first, Banding::digest(signature)); });
}

// Buckets are counted and then joined, and never grouped, so that one of any size is spread over the ranks.
Memberships find_shared_buckets(const DifferentSignatures& different, const Banding& banding) {
  const auto members =
      different.flat_map<BucketKey, TextId>([banding](Signature signature, Copies copies, auto& emit) {
        for (std::size_t band = 0; band < banding.bands(); ++band)
          emit(banding.bucket(signature, band), copies.first);
      });
  const auto sizes = members.map([](BucketKey key, TextId) { return std::pair(key, std::uint64_t{1}); })
                         .reduce_by_key(std::plus{})
                         .filter([](BucketKey, std::uint64_t size) { return size > 1; });
  return quiet_join(members, sizes).map([](BucketKey key, TextId id, std::uint64_t size) {
    return std::pair(id, SharedBucket{key, size});
  });
}

// Compares all pairs of a bucket, except those that it has connected already.
class BucketLinker {
 public:
  using Member = std::pair<TextId, Signature>;

  explicit BucketLinker(double similarity) : least_agreeing_(Banding::least_agreeing(similarity)) {}

  template <class Emit>
  void operator()(BucketKey /*key*/, const Values<Member>& members, Emit& emit) {
    seen_.clear();
    for (const auto& [id, digest] : members) {
      Seen text{id, id, load<Digest>(digest.data())};
      for (const Seen& earlier : seen_) {
        if (earlier.group == text.group || !are_similar(earlier, text)) continue;
        emit(text.id, earlier.id);
        if (text.group != text.id) rename_group(text.group, earlier.group);
        text.group = earlier.group;
      }
      seen_.push_back(text);
    }
  }

 private:
  using Digest = std::array<char, MinHash::kSlots>;
  struct Seen {
    TextId id;
    TextId group;
    Digest digest;
  };

  bool are_similar(const Seen& a, const Seen& b) const {
    return MinHash::count_agreeing(a.digest.data(), b.digest.data()) >= least_agreeing_;
  }
  void rename_group(TextId from, TextId to) {
    for (Seen& text : seen_) text.group = text.group == from ? to : text.group;
  }

  std::size_t least_agreeing_;
  std::vector<Seen> seen_;
};

auto link_in_small_buckets(const DifferentSignatures& different, const Memberships& memberships,
                           double similarity) {
  const auto buckets =
      memberships.flat_map<TextId, BucketKey>([](TextId id, SharedBucket bucket, auto& emit) {
        if (!bucket.is_crowded()) emit(id, bucket.key);
      });
  return quiet_join(digests_of(different), buckets)
      .map([](TextId id, Signature digest, BucketKey key) {
        return std::pair(key, BucketLinker::Member(id, digest));
      })
      .group_by_key()
      .flat_map<TextId, TextId>(BucketLinker(similarity));
}

// A family of texts that are a little above the threshold has no centre that stands out. So crowded buckets
// are also dealt into hands of a few texts, whose pairs are compared. There are many such pairs, so each must
// be more alike, by a part of the standard error.
auto link_in_hands(const DifferentSignatures& different, const Memberships& memberships, double similarity) {
  constexpr std::size_t kMostHands = 4;
  constexpr std::uint64_t kTextsInHand = 6;
  const auto buckets =
      memberships.filter([](TextId, SharedBucket bucket) { return bucket.is_crowded(); })
          .group_by_key()
          .flat_map<TextId, SharedBucket>([](TextId id, const Values<SharedBucket>& values, auto& emit) {
            std::size_t count = 0;
            for (const SharedBucket& bucket : values) {
              if (++count <= kMostHands) emit(id, bucket);
            }
          });
  const double error = std::sqrt(similarity * (1 - similarity) / MinHash::kSlots);
  return quiet_join(digests_of(different), buckets)
      .map([](TextId id, Signature digest, SharedBucket bucket) {
        const std::uint64_t hand = scale_hash(hash_bytes(digest, bucket.key), bucket.size / kTextsInHand);
        return std::pair(scramble(bucket.key) + hand, BucketLinker::Member(id, digest));
      })
      .group_by_key()
      .flat_map<TextId, TextId>(BucketLinker(similarity + (0.6 * error)));
}

// A text's claim to be the centre of its crowded buckets. The original of many variants is in the most.
struct Centre {
  TextId id;
  std::uint64_t buckets;
  std::uint64_t neighbours;  // The sizes of those buckets, added up.
};

Centre more_central(const Centre& a, const Centre& b) {
  return std::tie(a.neighbours, b.id) > std::tie(b.neighbours, a.id) ? a : b;
}

// Among many texts that share a passage, the centre is the one whose slots happen to hold most of that
// passage. So it seems more like the others than it is, and must be more alike. A true original is in a
// crowded bucket of every band, and needs no such margin.
std::size_t least_agreeing_with(const Centre& centre, const Banding& banding, double similarity) {
  const double widest_margin = std::min(0.1, (1 - similarity) / 2);
  const double share = static_cast<double>(centre.buckets) / static_cast<double>(banding.bands());
  return Banding::least_agreeing(similarity + (widest_margin * std::sqrt(1 - share)));
}

// Compares each text of a crowded bucket with the bucket's centre.
auto link_in_crowded_buckets(const DifferentSignatures& different, const Memberships& memberships,
                             const Banding& banding, double similarity) {
  const auto crowded = memberships.filter([](TextId, SharedBucket bucket) { return bucket.is_crowded(); });
  const Dataset<BucketKey, Centre> centres =
      crowded.group_by_key()
          .flat_map<BucketKey, Centre>([](TextId id, const Values<SharedBucket>& values, auto& emit) {
            const std::vector<SharedBucket> buckets = values.to_vector();
            Centre claim{id, buckets.size(), 0};
            for (const SharedBucket& bucket : buckets) claim.neighbours += bucket.size;
            for (const SharedBucket& bucket : buckets) emit(bucket.key, claim);
          })
          .reduce_by_key([](const Centre& a, const Centre& b) { return more_central(a, b); });

  const auto pairs =
      quiet_join(crowded.map([](TextId id, SharedBucket bucket) { return std::pair(bucket.key, id); }),
                 centres)
          .flat_map<TextId, TextId>([](BucketKey, TextId id, const Centre& centre, auto& emit) {
            if (id != centre.id) emit(id, centre.id);
          })
          .distinct();
  const auto texts =
      quiet_join(digests_of(different), pairs).map([](TextId id, Signature digest, TextId centre) {
        return std::pair(centre, std::pair(id, digest));
      });

  const auto demands = centres
                           .map([banding, similarity](BucketKey, const Centre& centre) {
                             return std::pair(centre.id, least_agreeing_with(centre, banding, similarity));
                           })
                           .distinct();
  const auto standards =
      quiet_join(digests_of(different), demands).map([](TextId id, Signature digest, std::size_t least) {
        return std::pair(id, std::pair(least, digest));
      });

  return quiet_join(texts, standards)
      .flat_map<TextId, TextId>([](TextId centre, const std::pair<TextId, Signature>& text,
                                   const std::pair<std::size_t, Signature>& standard, auto& emit) {
        if (MinHash::count_agreeing(text.second.data(), standard.second.data()) >= standard.first)
          emit(text.first, centre);
      });
}

}  // namespace

TextLinks link_similar(const Dataset<TextId, Signature>& signatures, double similarity) {
  const DifferentSignatures different =
      signatures.map([](TextId id, Signature signature) { return std::pair(signature, Copies{id, 1}); })
          .reduce_by_key(
              [](Copies a, Copies b) { return Copies{std::min(a.first, b.first), a.count + b.count}; });
  TextLinks copies = link_copies(signatures, different);
  const Banding banding(similarity);
  if (banding.bands() == 0) return copies;

  const Memberships memberships = find_shared_buckets(different, banding);
  TextLinks links = copies.concat(link_in_small_buckets(different, memberships, similarity).distinct());
  const bool is_any_crowded =
      memberships.filter([](TextId, SharedBucket bucket) { return bucket.is_crowded(); }).count() > 0;
  if (!is_any_crowded) return links;
  return links.concat(link_in_crowded_buckets(different, memberships, banding, similarity))
      .concat(link_in_hands(different, memberships, similarity));
}

}  // namespace rankfold::detail

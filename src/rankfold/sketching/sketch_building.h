// The shuffles behind sketches.h. They are templates so that they fuse with the job's reader.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "rankfold/sketch/hyperloglog.h"
#include "rankfold/sketch/packing.h"
#include "rankfold/sketching/bloom_pieces.h"
#include "rankfold/sketching/filling.h"
#include "rankfold/sketching/sketch_output.h"

namespace rankfold::detail {

// Sorts records of a name and a whole sketch into pieces.
template <class Sketches>
SketchPieces sorted_pieces(const Sketches& sketches) {
  return sketches
      .template flat_map<SketchPiece>([](std::string_view name, const auto& sketch, auto& emit) {
        const std::string bytes = packing::encoded(sketch);
        emit({name, bytes.size(), 0, bytes});
      })
      .sort_by([](const SketchPiece& piece) { return piece.name; });
}

SketchSaving saving_of(HyperLogLog& own);
SketchPieces merge_across_ranks(Job& job, const HyperLogLog& own);

// Takes records of a group and a coupon.
template <class Coupons>
SketchPieces sketch_coupons(Job& job, const Coupons& coupons, const SketchInfo& info) {
  using Coupon = HyperLogLog::Coupon;
  HyperLogLog sketch(static_cast<int>(info.bits));
  if (info.is_grouped()) {
    return sorted_pieces(coupons.aggregate_by_key(
        sketch, [](HyperLogLog& state, Coupon coupon) { state.add_coupon(coupon); },
        [](HyperLogLog& state, const HyperLogLog& other) { state.merge(other); }));
  }
  fill_sketch(
      coupons, "HyperLogLog", [&](std::string_view /*group*/, Coupon coupon) { sketch.add_coupon(coupon); },
      saving_of(sketch));
  return merge_across_ranks(job, sketch);
}

// Addresses each hash to its piece of its group's filter.
class BloomRouter {
 public:
  using Place = std::pair<std::uint64_t, std::string_view>;  // The piece's number, and the group.
  using Addition = BloomPiece::Addition;
  // The filters that do not have the usual number of words, by the hash of their group.
  struct Sizes {
    std::unordered_map<std::uint64_t, std::uint64_t> words;
    Lease lease;
  };

  explicit BloomRouter(BloomShape usual, std::shared_ptr<const Sizes> sizes = nullptr)
      : usual_(usual), sizes_(std::move(sizes)) {}

  BloomShape shape_of(std::string_view group) const;

  template <class Emit>
  void operator()(std::string_view group, std::uint64_t hash, Emit& emit) {
    if (!last_group_ || group != *last_group_) {
      // A piece that gets no key must exist all the same.
      for (std::uint64_t piece = turn_to(group); piece-- > 0;)
        emit({piece, group}, {shape_, piece, std::nullopt});
    }
    const std::uint64_t piece = bloom_piece_of(shape_, hash);
    emit({piece, group}, {shape_, piece, hash});
  }

 private:
  // Sets shape_, and returns how many pieces this rank has yet to announce.
  std::uint64_t turn_to(std::string_view group);

  BloomShape usual_;
  std::shared_ptr<const Sizes> sizes_;
  std::unordered_set<std::string> announced_;
  std::optional<std::string> last_group_;
  BloomShape shape_;
};

std::unique_ptr<Folder> bloom_folder();
SketchPieces sorted_filters(
    const Pipeline<KeysAndStates<BloomRouter::Place, BloomPiece>, BloomRouter::Place, BloomPiece>& pieces);

// A single filter that every rank has room for needs no shuffle.
class WholeFilter {
 public:
  static bool fits(const Job& job, BloomShape shape) {
    return shape.words * sizeof(std::uint64_t) <= job.context().memory.limit() / 4;
  }

  WholeFilter(Job& job, BloomShape shape)
      : job_(job), shape_(shape), words_(job.context().memory, shape.words * sizeof(std::uint64_t)) {}

  void add(std::uint64_t hash) {
    fetch_early(block_of(hash));
    std::uint64_t& oldest = waiting_[added_ % waiting_.size()];
    if (added_++ >= waiting_.size()) shape_.set(block_of(oldest), oldest);
    oldest = hash;
  }

  SketchSaving saving();
  // Collective.
  SketchPieces finish();

 private:
  // Collective. Gives every rank the bits of all, and returns how many pieces they make.
  std::uint64_t merge_ranks();
  SketchPiece piece(std::uint64_t number) const;
  std::uint64_t* block_of(std::uint64_t hash) const {
    return words_.as<std::uint64_t>().data() + shape_.block_start(hash);
  }

  Job& job_;
  BloomShape shape_;
  Buffer words_;
  std::array<std::uint64_t, 16> waiting_{};  // For their blocks to reach the cache.
  std::uint64_t added_ = 0;
  bool is_restored_ = false;
};

// Takes records of a group and a hash.
template <class Hashes>
SketchPieces build_filters(Job& job, const Hashes& hashes, const SketchInfo& info, BloomRouter router) {
  if (const BloomShape shape = router.shape_of(""); !info.is_grouped() && WholeFilter::fits(job, shape)) {
    WholeFilter filter(job, shape);
    fill_sketch(
        hashes, "Bloom", [&](std::string_view /*group*/, std::uint64_t hash) { filter.add(hash); },
        filter.saving());
    return filter.finish();
  }
  return sorted_filters(hashes.template flat_map<BloomRouter::Place, BloomRouter::Addition>(std::move(router))
                            .template fold_by_key<BloomPiece>("Bloom", bloom_folder()));
}

// Packs neighbouring hashes of one group into one record, which is much cheaper to keep.
class HashPacker {
 public:
  template <class Emit>
  void operator()(std::string_view group, std::uint64_t hash, Emit& emit) {
    if (group != group_ || count_ == hashes_.size()) {
      finish(emit);
      group_ = group;
    }
    hashes_[count_++] = hash;
  }

  template <class Emit>
  void finish(Emit& emit) {
    if (count_ != 0) emit(group_, bytes_of(std::span(hashes_).first(std::exchange(count_, 0))));
  }

 private:
  std::string group_;
  std::array<std::uint64_t, 256> hashes_{};
  std::size_t count_ = 0;
};

// Takes HashPacker's records.
SketchPieces build_self_sized_filters(Job& job, const Dataset<std::string_view, std::string_view>& packed,
                                      const SketchInfo& info);

}  // namespace rankfold::detail

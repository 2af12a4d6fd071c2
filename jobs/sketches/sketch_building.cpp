#include "rankfold/sketching/sketch_building.h"

#include "rankfold/api/sketches.h"
#include "rankfold/sketch/count_min_budget.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Name = std::string_view;

struct BloomRules {
  using Addition = detail::BloomRouter::Addition;

  static BloomPiece start(const Addition& first) {
    BloomPiece piece(first.shape, first.piece);
    add(piece, first);
    return piece;
  }
  static void add(BloomPiece& piece, const Addition& addition) {
    if (addition.hash) piece.add(*addition.hash);
  }
  static void merge(BloomPiece& piece, const BloomPiece& other) { piece.merge(other); }
};

}  // namespace

namespace detail {

SketchSaving saving_of(HyperLogLog& own) {
  return {[&own](Journal& journal) { save_part(journal, 0, packing::encoded(own)); },
          [&own](Count /*number*/, std::string_view bytes) { own.merge(HyperLogLog::decode(bytes)); }};
}

SketchPieces merge_across_ranks(Job& job, const HyperLogLog& own) {
  // In two rounds, so that no rank merges more than a few dozen.
  constexpr int kFanIn = 32;
  return sorted_pieces(job.from_ranks<int, HyperLogLog>(
                              [own, &job](auto& emit) { emit(job.context().world.rank() / kFanIn, own); },
                              "each rank's sketch")
                           .reduce_by_key(MergeSketches())
                           .flat_map<Name, HyperLogLog>(
                               [](int /*team*/, const HyperLogLog& sketch, auto& emit) { emit("", sketch); })
                           .reduce_by_key(MergeSketches()));
}

BloomShape BloomRouter::shape_of(std::string_view group) const {
  if (!sizes_) return usual_;
  const auto found = sizes_->words.find(hash_bytes(group));
  return found == sizes_->words.end() ? usual_ : BloomShape{found->second, usual_.hashes};
}

std::uint64_t BloomRouter::turn_to(std::string_view group) {
  last_group_ = group;
  shape_ = shape_of(group);
  if (bloom_pieces(shape_) <= 1) return 0;
  // Announcing a group again does no harm, so only so many are remembered, and by their 128-bit hashes.
  constexpr std::size_t kMostRemembered = 100'000;
  if (announced_.size() == kMostRemembered) announced_.clear();
  std::string hash;
  packing::append(hash, hash_key(group));
  return announced_.insert(std::move(hash)).second ? bloom_pieces(shape_) : 0;
}

std::unique_ptr<Folder> bloom_folder() {
  return std::make_unique<TypedFolder<BloomPiece, BloomRouter::Addition, BloomRules>>(BloomRules());
}

SketchPieces sorted_filters(
    const Pipeline<KeysAndStates<BloomRouter::Place, BloomPiece>, BloomRouter::Place, BloomPiece>& pieces) {
  return pieces
      .flat_map<SketchPiece>([](const BloomRouter::Place& place, const BloomPiece& piece, auto& emit) {
        const std::vector<std::uint64_t> bits = piece.bits();
        emit({place.second, piece.shape().words * sizeof(std::uint64_t),
              place.first * kBloomPieceWords * sizeof(std::uint64_t), bytes_of(std::span(bits))});
      })
      .sort_by([](const SketchPiece& piece) { return std::pair(piece.name, piece.offset); });
}

Count WholeFilter::merge_ranks() {
  for (const Count hash : std::span(waiting_).first(std::min(added_, waiting_.size())))
    shape_.set(block_of(hash), hash);
  World& world = job_.context().world;
  world.all_reduce(words_.as<Count>(), World::Op::kOr);
  // As with groups, a filter exists only if it has a key.
  return world.any(added_ != 0 || is_restored_) ? bloom_pieces(shape_) : 0;
}

SketchPiece WholeFilter::piece(Count number) const {
  constexpr Count kBytes = kBloomPieceWords * sizeof(Count);
  const std::string_view all(words_.data(), words_.size());
  return {"", all.size(), number * kBytes, all.substr(number * kBytes, kBytes)};
}

// The ranks' filters are merged first, so that a checkpoint holds the bits once.
SketchSaving WholeFilter::saving() {
  const auto save = [this](Journal& journal) {
    const World& world = job_.context().world;
    const Count pieces = merge_ranks();
    for (auto number = static_cast<Count>(world.rank()); number < pieces; number += world.ranks())
      save_part(journal, number, piece(number).data);
  };
  const auto merge = [this](Count number, std::string_view bytes) {
    for (Count& word : words_.as<Count>().subspan(number * kBloomPieceWords, bytes.size() / sizeof(Count)))
      word |= packing::take<Count>(bytes);
    is_restored_ = true;
  };
  return {save, merge};
}

SketchPieces WholeFilter::finish() {
  return cache_now(job_.range(merge_ranks()).map([&](Count number) { return piece(number); }));
}

SketchPieces build_self_sized_filters(Job& job, const Dataset<Name, std::string_view>& packed,
                                      const SketchInfo& info) {
  const auto hashes = packed.flat_map<Name, Count>([](Name group, std::string_view bytes, auto& emit) {
    while (!bytes.empty()) emit(group, packing::take<Count>(bytes));
  });
  // An error of 0.4% in the number of keys moves the false positives by 1.5% of their rate.
  constexpr int kSizingBits = 16;
  const BloomSizer sizer(info.error);
  const BloomShape smallest = sizer.shape_for(1);
  const auto coupons = hashes.map(
      [](Name group, Count hash) { return std::pair(group, HyperLogLog::coupon_of({hash, hash})); });
  const Dataset<Count, Count> larger =
      sketch_coupons(job, coupons, hyperloglog_info(info.key, info.by, kSizingBits))
          .flat_map<Count, Count>([&](const SketchPiece& piece, auto& emit) {
            const BloomShape shape = sizer.shape_for(HyperLogLog::decode(piece.data).estimate().value);
            if (shape.words > smallest.words) emit(hash_bytes(piece.name), shape.words);
          });

  constexpr std::size_t kBytesPerSize = 100;
  const std::size_t bytes = larger.count() * kBytesPerSize;
  job.context().memory.require(bytes, "without --capacity, the list of the filters' sizes");
  const auto sizes = std::make_shared<BloomRouter::Sizes>();
  sizes->lease = Lease(job.context().memory, bytes);
  for (const auto& [group, words] : larger.collect()) sizes->words.emplace(group, words);
  return build_filters(job, hashes, info, BloomRouter(smallest, sizes));
}

}  // namespace detail

Histograms::Histograms(Job& job, std::vector<std::string> names, const SketchInfo& info)
    : job_(job), names_(std::move(names)) {
  const auto budget = std::make_shared<CountMinBudget>(job.context().memory, info, names_.size(),
                                                       CountMinBudget::kCopiesToReport);
  for (std::size_t i = 0; i < names_.size(); ++i) {
    sketches_.emplace_back(info.width, info.rows).watch_keys([budget, i](std::size_t held, std::size_t most) {
      budget->note_keys(i, held, most);
    });
  }
}

SketchPieces Histograms::finish() {
  World& world = job_.context().world;
  const auto sum = [&](std::span<Count> numbers) { world.all_reduce(numbers, World::Op::kSum); };
  const auto best_of = [&](const HeavyHitters::Bounds& own, Count count) {
    const auto emit_own = [&own](auto& emit) {
      for (const auto& [key, bound] : own) emit(key, bound);
    };
    return job_.from_ranks<Name, Count>(emit_own, "each rank's frequent keys")
        .distinct()
        .top(count, value_descending);
  };
  const auto best = [&](const HeavyHitters::Bounds& own, Count count) {
    const auto keys =
        best_of(own, count).map([](Name key, Count /*bound*/) { return std::string(key); }).collect();
    return std::vector(keys.begin(), keys.end());
  };
  const auto best_sizes = [&](const HeavyHitters::Bounds& own, Count count) {
    const auto sizes =
        best_of(own, count).map([](Name key, Count /*bound*/) { return Count{key.size()}; }).collect();
    return std::vector(sizes.begin(), sizes.end());
  };
  if (world.size() > 1) {
    for (HeavyHitters& sketch : sketches_) sketch.merge_all(sum, best, best_sizes);
  }
  const SketchPieces pieces =
      detail::cache_now(job_.range(sketches_.size()).flat_map<SketchPiece>([&](Count index, auto& emit) {
        const std::string bytes = packing::encoded(std::exchange(sketches_[index], HeavyHitters(1)));
        emit({names_[index], bytes.size(), 0, bytes});
      }));
  sketches_.clear();
  return pieces;
}

}  // namespace rankfold

// Sketches in jobs: as values of datasets, and as results that are saved, merged and queried.
// docs/sketches.md is the reference.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/api/table.h"
#include "rankfold/dataset/job.h"
#include "rankfold/sketch/bloom.h"          // IWYU pragma: export
#include "rankfold/sketch/heavy_hitters.h"  // IWYU pragma: export
#include "rankfold/sketch/hyperloglog.h"    // IWYU pragma: export
#include "rankfold/sketch/minhash.h"        // IWYU pragma: export
#include "rankfold/sketching/sketch_building.h"
#include "rankfold/sketching/sketch_output.h"  // IWYU pragma: export

namespace rankfold {

// For reduce_by_key on values of any type of sketch.
struct MergeSketches {
  template <class Sketch>
  Sketch operator()(Sketch sketch, const Sketch& other) const {
    sketch.merge(other);
    return sketch;
  }
};

// The next two take records of a group and a key, both text. The group is empty unless info.is_grouped().

// A HyperLogLog sketch of each group's keys.
template <class Pairs>
SketchPieces sketch_distinct(Job& job, const Pairs& pairs, const SketchInfo& info) {
  const auto coupons = pairs.map([](std::string_view group, std::string_view key) {
    return std::pair(group, HyperLogLog::coupon_of(hash_key(key)));
  });
  return detail::sketch_coupons(job, coupons, info);
}

// A Bloom filter of each group's keys. The input is read once, with or without a capacity.
template <class Pairs>
SketchPieces sketch_members(Job& job, const Pairs& pairs, const SketchInfo& info) {
  const auto hashes = pairs.map(
      [](std::string_view group, std::string_view key) { return std::pair(group, hash_key(key).first); });
  if (info.capacity != 0) {
    return detail::build_filters(job, hashes, info,
                                 detail::BloomRouter(BloomSizer(info.error).shape_for(info.capacity)));
  }
  return detail::build_self_sized_filters(
      job, hashes.template map_partition<std::string_view, std::string_view>(detail::HashPacker()), info);
}

// Count-Min sketches with heavy hitters, which each rank fills with its own records.
class Histograms {
 public:
  // Throws if they do not fit the budget. So does adding a key that is too long for it.
  Histograms(Job& job, std::vector<std::string> names, const SketchInfo& info);

  HeavyHitters& operator[](std::size_t index) { return sketches_[index]; }

  // Collective. Merges the ranks' sketches, and gives them up.
  SketchPieces finish();

 private:
  Job& job_;
  std::vector<std::string> names_;
  std::vector<HeavyHitters> sketches_;
};

// The Histograms of a table's first columns, which have these `names`. A further column holds the weights.
SketchPieces sketch_columns(Job& job, const Table& table, const std::vector<std::string>& names,
                            const SketchInfo& info);

// Files of sketches that a job has saved, or that Apache DataSketches has.
class SavedSketches {
 public:
  // `names` are files, folders or globs. Throws unless all of their sketches can be merged.
  SavedSketches(Job& job, const std::vector<std::string>& names);

  const SketchInfo& info() const { return info_; }

  // Sketches of the same name are merged.
  SketchPieces merged() const;

  // Looks each key up in the one file, in order.
  Table look_up(const Dataset<std::string_view>& keys) const;
  // Refuses what look_up() would for lack of memory. Call it to learn that before the keys are opened.
  void require_room_to_look_up() const;
  // Likewise, and writes the answers to the job's output.
  void query(const Dataset<std::string_view>& keys) const { look_up(keys).write(); }

 private:
  Job& job_;
  std::vector<std::string> paths_;
  SketchInfo info_;
};

}  // namespace rankfold

#include "rankfold/sketching/sketch_output.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "rankfold/base/units.h"
#include "rankfold/runtime/name_guards.h"
#include "rankfold/sketch/datasketches.h"
#include "rankfold/sketch/heavy_hitters.h"
#include "rankfold/sketching/bloom_pieces.h"

namespace rankfold {
namespace {

using enum CellType;
using Count = std::uint64_t;
using Name = std::string_view;

// Takes the pieces twice: to measure each segment, and then to write it in its place.
class SaveStep final : public Step {
 public:
  SaveStep(Context& context, const SketchInfo& info, const std::string& path,
           std::optional<PendingFile>& target)
      : Step(context, "save " + path), info_(info), path_(path), target_(target) {}

  void measure(const SketchPiece& piece) { extent_->add(piece); }
  void append(const SketchPiece& piece) { writer_->append(piece); }

  bool can_open(std::size_t input) const override { return input == 0 || writer_.has_value(); }

  void begin_segment(std::size_t input, Segment segment) override {
    extent_ = &extents_[segment];
    if (input == 1) writer_->seek(*extent_);
  }

  void close(std::size_t input) override { input == 0 ? lay_out() : finish(); }

 private:
  // Turns each own segment's extent into that of all before it.
  void lay_out() {
    using Extents = std::vector<std::pair<Segment, SketchExtent>>;
    World& world = context().world;
    std::map<Segment, SketchExtent> all;
    for (const std::string& bytes : world.all_gather(pack(Extents(extents_.begin(), extents_.end())))) {
      for (const auto& extent : unpack<Extents>(bytes)) all.insert(extent);
    }
    SketchExtent total;
    for (const auto& [segment, extent] : all) {
      if (extents_.contains(segment)) extents_[segment] = total;
      total.add(extent);
    }
    file_.emplace(world, context().pool, target_->file(), target_->hidden_path(),
                  ArrayFile::Scope::kAllRanks);
    writer_.emplace(*file_, info_, total);
  }

  void finish() {
    file_->close();
    target_->commit();
  }

  const SketchInfo& info_;
  const std::string& path_;
  std::optional<PendingFile>& target_;
  std::map<Segment, SketchExtent> extents_;
  SketchExtent* extent_ = nullptr;
  std::optional<ArrayFile> file_;
  std::optional<SketchWriter> writer_;
};

Table distinct_counts(Job& job, const SketchInfo& info, const SketchPieces& pieces) {
  const auto counts = pieces.map([is_grouped = info.is_grouped()](const SketchPiece& piece) {
    return std::pair(GroupCell{is_grouped, piece.name}, HyperLogLog::decode(piece.data).estimate());
  });
  return to_table(
      job, feed_of(counts,
                   with_group_column(info, {{"distinct", kInteger}, {"low", kInteger}, {"high", kInteger}})));
}

Table histograms(Job& job, const SketchInfo& info, const SketchPieces& pieces) {
  using Values = std::vector<std::pair<std::string, Estimate>>;
  const Dataset<Name, Count, Values> tops = pieces.map([&job, info](const SketchPiece& piece) {
    const HeavyHitters sketch = HeavyHitters::decode(piece.data);
    if (sketch.is_too_small_for(info.rows)) {
      job.warn(
          fmt::format("{}: the sketch is too small to tell the top {} from noise. Raise --width "
                      "from {}, or leave out --approx.",
                      piece.name, format_count(info.rows, "row"), info.width));
    }
    Values values;
    for (HeavyHitters::Row& row : sketch.top(info.rows)) values.emplace_back(std::move(row.key), row.count);
    return std::tuple(piece.name, Count{sketch.threshold()}, std::move(values));
  });
  // Any rank may have a sketch, and only the root's notes make the summary.
  const auto thresholds =
      tops.map([](Name column, Count threshold, const Values&) { return std::pair(column, threshold); })
          .collect();
  for (const auto& [column, threshold] : thresholds)
    job.note(fmt::format("{}: no value with a count above {} can have been missed", column, threshold));
  const auto rows =
      tops.flat_map<Name, Name, Estimate>([](Name column, Count, const Values& values, auto& emit) {
        for (const auto& [value, count] : values) emit(column, value, count);
      });
  return to_table(job, rows, {"column", "value", "count", "low", "high"});
}

Table filter_shapes(Job& job, const SketchInfo& info, const SketchPieces& pieces) {
  using Filter = std::pair<Name, Count>;
  const auto hashes = static_cast<std::uint32_t>(info.hashes);
  const Dataset<Filter, double> filters =
      pieces
          .map([&](const SketchPiece& piece) {
            return std::pair(Filter(piece.name, piece.sketch_bytes), bloom_error_share(piece, hashes));
          })
          .reduce_by_key(std::plus{})
          .sort_by(by_key)
          .cache();
  // The rate of a filter of a few words varies too much to mean that it is too small.
  const Count overfull = filters
                             .filter([&](const Filter& filter, double error) {
                               return error > (filter.second < kKiB ? 5 : 1.25) * info.error;
                             })
                             .count();
  if (overfull != 0) {
    job.warn(fmt::format("false positives are well above {} in {}. Build with a larger --capacity.",
                         info.error, format_count(overfull, "filter")));
  }
  const auto rows = filters.map([info](const Filter& filter, double error) {
    return std::tuple(GroupCell{info.is_grouped(), filter.first}, filter.second, info.hashes,
                      std::stod(fmt::format("{:.3g}", error)));
  });
  return to_table(
      job, feed_of(rows,
                   with_group_column(info, {{"bytes", kInteger}, {"hashes", kInteger}, {"error", kDouble}})));
}

}  // namespace

Schema with_group_column(const SketchInfo& info, Schema columns) {
  if (info.is_grouped()) columns.insert(columns.begin(), Column{info.by});
  return columns;
}

SketchOutput::SketchOutput(Job& job, SketchInfo info, std::string path)
    : job_(job), info_(std::move(info)), path_(std::move(path)) {
  if (path_.empty()) return;
  if (is_datasketches_path(path_) && (info_.kind != SketchKind::kHyperLogLog || info_.is_grouped())) {
    throw UsageError(path_ + ": a .sk file holds a single HyperLogLog sketch. Save to a .h5 file.");
  }
  Context& context = job.context();
  refuse_shared_name(context.settings, "--save", path_);
  if (is_direct_output(context.world, path_)) {
    throw UsageError(path_ + ": sketches cannot be saved to a pipe or device. Name a file.");
  }
  if (job.is_planning()) return;
  refuse_to_replace_input(context, path_);
  file_.emplace(context.world, path_);
}

void SketchOutput::save(const SketchPieces& pieces) {
  if (is_datasketches_path(path_)) {
    pieces.for_each(
        [&](const SketchPiece& piece) {
          file_->file().write_at(to_datasketches(HyperLogLog::decode(piece.data)), 0);
        },
        "save " + path_);
    if (file_) file_->commit();
  } else {
    auto step = std::make_shared<SaveStep>(job_.context(), info_, path_, file_);
    pieces.feed(*step, [to = step.get()](const SketchPiece& piece) { to->measure(piece); });
    pieces.feed(*step, [to = step.get()](const SketchPiece& piece) { to->append(piece); });
    job_.plan().run_now(std::move(step));
  }
  job_.note(fmt::format("saved {} sketches to {}", sketch_kind_name(info_.kind), path_));
}

Table SketchOutput::table(const SketchPieces& pieces) {
  const SketchPieces kept = path_.empty() ? pieces : pieces.cache();
  if (!path_.empty()) save(kept);
  if (info_.kind == SketchKind::kHyperLogLog) return distinct_counts(job_, info_, kept);
  return info_.kind == SketchKind::kCountMin ? histograms(job_, info_, kept)
                                             : filter_shapes(job_, info_, kept);
}

}  // namespace rankfold

#include <fmt/core.h>

#include <optional>

#include "rankfold/api/sketches.h"
#include "rankfold/sketch/count_min_budget.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Name = std::string_view;

// A piece on its way to being merged.
struct Part {
  Count file;
  Count number;        // In that file.
  std::string column;  // Of a histogram, in the case that it has there.
  Count sketch_bytes;
  std::string data;
};

template <class Sketch>
std::string merged_bytes(std::string_view a, std::string_view b) {
  return packing::encoded(MergeSketches()(Sketch::decode(a), Sketch::decode(b)));
}

// The result keeps the name and place that it has in the earlier file.
Part merge_parts(SketchKind kind, const std::vector<std::string>& paths, Part a, Part b) {
  if (b.file < a.file) std::swap(a, b);
  if (kind != SketchKind::kBloom) {
    a.data = kind == SketchKind::kCountMin ? merged_bytes<HeavyHitters>(a.data, b.data)
                                           : merged_bytes<HyperLogLog>(a.data, b.data);
    a.sketch_bytes = a.data.size();
  } else if (a.sketch_bytes == b.sketch_bytes && a.data.size() == b.data.size()) {
    std::ranges::transform(a.data, b.data, a.data.begin(),
                           [](char x, char y) { return static_cast<char>(x | y); });
  } else {
    throw Error(fmt::format(
        "cannot merge {} and {}: their filters differ in size. Make them with the same --capacity.",
        paths[a.file], paths[b.file]));
  }
  return a;
}

SavedCountMinBudget budget_for(Job& job, const SketchInfo& info, SavedCountMinBudget::Use use,
                               const std::vector<std::string>& paths) {
  std::vector<SavedCountMinBudget::File> files;
  for (const std::string& path : paths) {
    const SketchReader reader(path);
    files.push_back({reader.pieces(), reader.data_bytes()});
  }
  return {job.context().memory, info, use, files};
}

Table query_filters(Job& job, const std::shared_ptr<SketchReader>& reader, const Dataset<Name>& keys) {
  const auto filters = std::make_shared<SavedFilters>(*reader, job.context().memory);
  const auto answers = keys.flat_map<GroupCell, Name, bool>([reader, filters](Name key, auto& emit) {
    const bool is_grouped = reader->info().is_grouped();
    if (reader->pieces() == 0 && !is_grouped) emit({}, key, false);
    filters->query(key, [&](Name group, bool present) { emit({is_grouped, group}, key, present); });
  });
  return to_table(
      job, feed_of(answers, with_group_column(reader->info(), {{"key"}, {"present", CellType::kBoolean}})));
}

Table query_histograms(Job& job, SketchReader& reader, const Dataset<Name>& keys) {
  const auto histograms = std::make_shared<std::vector<std::pair<std::string, CountMin>>>();
  const auto budget =
      std::make_shared<CountMinBudget>(job.context().memory, reader.info(), reader.pieces(), 2);
  for (Count number = 0; number < reader.pieces(); ++number) {
    const SketchPiece piece = reader.piece(number);
    histograms->emplace_back(piece.name, CountMin::decode(piece.data));
  }
  const auto estimates = keys.flat_map<Name, Name, Estimate>([histograms, budget](Name key, auto& emit) {
    for (const auto& [column, counts] : *histograms) emit(column, key, counts.estimate(key));
  });
  return to_table(job, estimates, {"column", "key", "count", "low", "high"});
}

}  // namespace

SavedSketches::SavedSketches(Job& job, const std::vector<std::string>& names) : job_(job) {
  for (const InputFile& file : job.context().listings.list(names)->files()) {
    if (file.is_pipe || file.path == "-")
      throw Error(file.name() + ": sketches cannot be read from a pipe. Name a file.");
    paths_.push_back(file.path);
  }
  info_ = SketchReader(paths_.front()).info();
  for (const std::string& path : std::span(paths_).subspan(1)) {
    const SketchInfo other = SketchReader(path).info();
    try {
      info_.merge(other);
    } catch (const Error& error) {
      throw Error(fmt::format("cannot merge {} and {}: {}", paths_.front(), path, error.what()));
    }
  }
}

SketchPieces SavedSketches::merged() const {
  World& world = job_.context().world;
  const Memory& memory = job_.context().memory;
  using enum SavedCountMinBudget::Use;
  std::optional<SavedCountMinBudget> budget;
  if (info_.kind == SketchKind::kCountMin)
    budget.emplace(budget_for(job_, info_, paths_.size() == 1 ? kShow : kMerge, paths_));
  if (paths_.size() == 1) {
    SketchReader reader(paths_.front());
    return detail::cache_now(
        job_.range(reader.pieces()).map([&](Count number) { return reader.piece_within(memory, number); }));
  }
  // Histograms are named by columns, whose case does not matter, and stay in the order of their first file.
  const bool are_histograms = info_.kind == SketchKind::kCountMin;
  using Place = std::pair<Name, Count>;
  const auto read_own_files = [&](auto& emit) {
    for (auto file = static_cast<Count>(world.rank()); file < paths_.size(); file += world.ranks()) {
      SketchReader reader(paths_[file]);
      for (Count number = 0; number < reader.pieces(); ++number, world.poll()) {
        const SketchPiece piece = reader.piece_within(memory, number);
        const std::string column(are_histograms ? piece.name : "");
        const std::string folded = folded_column(column);
        emit({are_histograms ? Name(folded) : piece.name, piece.offset},
             {file, number, column, piece.sketch_bytes, std::string(piece.data)});
      }
    }
  };
  const auto pieces = job_.from_ranks<Place, Part>(read_own_files, "read sketches")
                          .reduce_by_key([&](Part a, Part b) {
                            if (budget) budget->check_merge(a.data.size(), b.data.size());
                            return merge_parts(info_.kind, paths_, std::move(a), std::move(b));
                          })
                          .map([&](const Place& place, const Part& part) {
                            return std::pair(are_histograms ? part.number : 0,
                                             SketchPiece{are_histograms ? Name(part.column) : place.first,
                                                         part.sketch_bytes, place.second, part.data});
                          })
                          .sort_by([](Count order, const SketchPiece& piece) {
                            return std::tuple(order, piece.name, piece.offset);
                          })
                          .map([](Count /*order*/, const SketchPiece& piece) { return piece; });
  return detail::cache_now(pieces);
}

void SavedSketches::require_room_to_look_up() const {
  if (info_.kind == SketchKind::kCountMin) budget_for(job_, info_, SavedCountMinBudget::Use::kQuery, paths_);
}

Table SavedSketches::look_up(const Dataset<Name>& keys) const {
  if (paths_.size() != 1) throw UsageError("a query takes one file of sketches. Merge them first.");
  require_room_to_look_up();
  const auto reader = std::make_shared<SketchReader>(paths_.front());
  if (info_.kind == SketchKind::kBloom) return query_filters(job_, reader, keys);
  if (info_.kind == SketchKind::kCountMin) return query_histograms(job_, *reader, keys);
  throw Error(reader->path() +
              ": a HyperLogLog sketch knows how many keys it saw, but not which. Use sketch show, or "
              "query a Bloom filter.");
}

}  // namespace rankfold

#include "rankfold/api/sketches.h"
#include "rankfold/table/table_keys.h"

namespace rankfold {

SketchPieces sketch_columns(Job& job, const Table& table, const std::vector<std::string>& names,
                            const SketchInfo& info) {
  using Count = std::uint64_t;
  using Value = std::pair<std::size_t, std::string_view>;  // With its column.
  const auto values = table.flat_map<Value, Count>([count = names.size()](const Row& row, auto& emit) {
    const Count weight = row.size() == count ? 1 : whole_weight(row, count);
    for (std::size_t column = 0; column < count; ++column) emit({column, row[column]}, weight);
  });
  Histograms histograms(job, names, info);
  const auto add = [&](const Value& value, Count weight) {
    histograms[value.first].add(value.second, weight);
  };
  if (job.is_checkpointed()) {
    values.reduce_by_key(std::plus{}).for_each(add, "Count-Min");
  } else {
    values.for_each(add, "Count-Min");
  }
  return histograms.finish();
}

}  // namespace rankfold

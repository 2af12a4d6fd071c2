#include "rankfold/api/sketches.h"
#include "rankfold/sketch/count_min_budget.h"
#include "rankfold/table/keys/table_keys.h"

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
  const KeyClaim claim(job.context().memory, [&](std::size_t longest) {
    return CountMinBudget::for_keys(info, names.size(), CountMinBudget::kCopiesToReport, longest);
  });
  const auto add = [&](const Value& value, Count weight) {
    histograms[value.first].add(value.second, weight);
  };
  const auto save = [&](Journal& journal) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      // Encoding settles a sketch, which could change the keys that it goes on to remember.
      const std::string bytes = packing::encoded(HeavyHitters(histograms[column]));
      detail::save_part(journal, column, bytes);
    }
  };
  const auto merge = [&](std::uint64_t column, std::string_view bytes) {
    histograms[column].merge(HeavyHitters::decode(bytes));
  };
  detail::fill_sketch(values, "Count-Min", add, {save, merge});
  return histograms.finish();
}

}  // namespace rankfold

#include "rankfold/table/reading/spelled_like.h"

#include <algorithm>
#include <set>

#include "rankfold/table/reading/dataset_source.h"

namespace rankfold {

Table spelled_like(std::span<const Table> inputs, const Table& result) {
  // A selection has its input's source, and so its options.
  if (std::ranges::any_of(inputs, [&](const Table& input) { return &input.source() == &result.source(); }))
    return result;
  std::set<std::string> formats;
  for (const Table& input : inputs) formats.insert(input.options().time_format);
  formats.erase("");
  TableOptions options{.time_format = formats.size() == 1 ? *formats.begin() : ""};
  // The marks have already become missing cells, and a computed value that looks like one is not missing.
  if (std::ranges::none_of(inputs, [](const Table& input) { return input.options().na.empty(); }))
    options.na = {std::string(kMissingText)};
  if (options == TableOptions()) return result;
  return Table(
      dataset_source(result.job(), [result](Fidelity fidelity) { return result.feed(fidelity); }, options));
}

}  // namespace rankfold

#include "rankfold/graph/wiki/distinct_lines.h"

#include <algorithm>
#include <cstdint>

#include "rankfold/base/hash.h"
#include "rankfold/text/utf8.h"

namespace rankfold {

std::string_view DistinctLines::of(std::string_view lines) {
  // A slot holds one more than where its line starts among those that are kept, or 0.
  const std::size_t count = (2 * count_line_ends(lines)) + 1;
  slots_.reserve(count * sizeof(std::uint32_t));
  kept_.reserve(lines.size());
  const std::span<std::uint32_t> slots = slots_.as<std::uint32_t>().first(count);
  std::ranges::fill(slots, 0);
  std::string_view kept(kept_.data(), kept_.data());
  for_each_ended_line(lines, [&](std::string_view line) {
    const std::string_view ended(line.data(), line.size() + 1);
    std::size_t at = scale_hash(hash_bytes(line), count);
    for (; slots[at] != 0; at = at + 1 == count ? 0 : at + 1) {
      if (kept.substr(slots[at] - 1).starts_with(ended)) return;
    }
    slots[at] = static_cast<std::uint32_t>(kept.size() + 1);
    kept = {kept_.data(), copy_bytes(kept_.data() + kept.size(), ended)};
  });
  return kept;
}

}  // namespace rankfold

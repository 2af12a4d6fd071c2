#include "rankfold/table/formats/parquet/reading/dictionary.h"

#include <limits>

#include "rankfold/table/cell.h"

namespace rankfold::parquet::reading {
namespace {

using Index = std::uint32_t;

}  // namespace

std::uint64_t new_dictionary_id() {
  static std::uint64_t last = 0;
  return ++last;
}

void Dictionary::load(ValueDecoder& values, std::size_t count, Scratch& scratch) {
  identity_ = {new_dictionary_id(), 0};
  shortest_ = std::numeric_limits<std::size_t>::max();
  longest_ = 0;
  is_bad_.clear();
  space_.fit(starts_, (count + 2) * sizeof(Index));
  space_.fit(cells_, count * (sizeof(Index) + values.usual_size()));
  starts_.as<Index>()[0] = 0;
  std::array<std::string_view, kMostEntries> cells;
  std::vector<std::size_t> bad;
  const std::size_t most = space_.count_within_share(values.usual_size());
  while (const std::size_t some = std::min(count - identity_.size, most)) {
    make_cells(leaf_, values.read(some, scratch), form_, {cells.data()}, space_.room, bad);
    if (!bad.empty()) is_bad_.resize(count);
    for (const std::size_t position : std::exchange(bad, {})) is_bad_[identity_.size + position] = true;
    for (const std::string_view cell : std::span(cells).first(some)) {
      shortest_ = std::min(shortest_, cell.size());
      longest_ = std::max(longest_, cell.size());
    }
    add({cells.data()}, some);
    space_.room.flush();
  }
  cells[0] = form_ == CellsAs::kTyped ? missing_cell(leaf_.type) : "";
  add({cells.data()}, 1);
}

void Dictionary::add(CellColumn cells, std::size_t count) {
  Index* const starts = starts_.as<Index>().data();
  Index index = identity_.size;
  std::size_t size = starts[index];
  for (std::size_t i = 0; i < count; ++i) size += sizeof index + cells[i].size();
  expect(size <= std::numeric_limits<Index>::max(), "a dictionary's cells take more than 4 GiB");
  space_.grow(cells_, size);
  char* const first = cells_.data();
  char* next = first + starts[index];
  for (std::size_t i = 0; i < count; ++i) {
    next = copy_bytes(store(next, index), cells[i]);
    starts[++index] = static_cast<Index>(next - first);
  }
  identity_.size = index;
}

std::string_view Dictionary::missing() const {
  const std::span<const Index> starts = starts_.as<Index>();
  return {cells_.data() + starts[identity_.size - 1] + sizeof(Index), cells_.data() + starts[identity_.size]};
}

void Dictionary::look_up(const Values& values, CellColumn out, std::vector<std::size_t>& bad) const {
  const char* const first = cells_.data() + sizeof(Index);
  const Index* const indices = values.indices;
  const std::size_t count = values.count;
  if (const std::size_t size = longest_; size == shortest_) {
    for (std::size_t i = 0; i < count; ++i) out[i] = {first + (indices[i] * (sizeof(Index) + size)), size};
  } else {
    const Index* const starts = starts_.as<Index>().data();
    for (std::size_t i = 0; i < count; ++i) {
      const Index* const start = starts + indices[i];
      out[i] = {first + start[0], start[1] - start[0] - sizeof(Index)};
    }
  }
  for (std::size_t i = 0; !is_bad_.empty() && i < count; ++i) {
    if (is_bad_[indices[i]]) bad.push_back(i);
  }
}

std::size_t Dictionary::bytes_for(const Leaf& leaf, std::size_t count, std::size_t plain_size) {
  constexpr std::size_t kUsualSpelling = 40;
  const bool is_bytes =
      leaf.sense == Sense::kText || leaf.sense == Sense::kJson || leaf.sense == Sense::kBinary;
  return (2 * sizeof(Index) * count) +
         (is_bytes ? largest_cell(leaf, plain_size)
                   : std::max(count * (kUsualSpelling + leaf.scale), 3 * plain_size));
}

}  // namespace rankfold::parquet::reading

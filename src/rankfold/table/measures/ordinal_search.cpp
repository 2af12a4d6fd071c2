// A wanted value is found a byte at a time. The ranks count how many of their values have each next byte, add
// up the counts, and keep only the values whose byte is the wanted one's. No value moves between ranks.
#include "rankfold/table/measures/ordinal_search.h"

#include <algorithm>
#include <array>
#include <span>

namespace rankfold {
namespace {

constexpr std::size_t kByteValues = 256;
// Their counts go through one collective.
constexpr std::size_t kSearchesAtOnce = 512;

// All its values begin with the `depth` bytes that its wanted values have so far, and places are counted
// within it.
struct Narrowed {
  OrdinalSearch search;
  std::size_t depth = 0;

  // Where the next byte lies among an ordinal's bytes, whose words are little-endian.
  std::size_t offset() const { return depth ^ (sizeof(std::uint64_t) - 1); }
};

void count_bytes(World& world, const Narrowed& part, std::span<std::uint64_t> counts) {
  Spool& pages = part.search.list->pages();
  const std::size_t offset = part.offset();
  for (std::size_t index = 0; index < pages.page_count(); ++index) {
    for_each_ordinal(pages.read(index).bytes(),
                     [&](const char* at) { ++counts[load<std::uint8_t>(at + offset)]; });
    world.poll();
  }
}

// Gives each wanted value its next byte, and adds to `left` a search for each byte that does not end one.
void narrow(World& world, PagePool& pool, Narrowed part, std::span<const std::uint64_t> counts,
            std::vector<Narrowed>& left) {
  const std::size_t offset = part.offset();
  const std::size_t depth = part.depth + 1;
  std::array<OrdinalSearch, kByteValues> next;
  for (WantedOrdinal* const wanted : part.search.wanted) {
    std::size_t byte = 0;
    for (; wanted->place >= counts[byte]; ++byte) wanted->place -= counts[byte];
    reinterpret_cast<std::uint8_t*>(wanted->value.words.data())[offset] = static_cast<std::uint8_t>(byte);
    if (depth < Ordinal::words_from(wanted->value.words[0]) * sizeof(std::uint64_t))
      next[byte].wanted.push_back(wanted);
  }
  const bool all_agree = std::ranges::count(counts, 0) == kByteValues - 1;
  for (OrdinalSearch& search : next) {
    if (!search.wanted.empty())
      search.list = all_agree ? std::move(part.search.list) : std::make_unique<OrdinalList>(pool);
  }
  while (!all_agree && !part.search.list->pages().empty()) {
    for_each_ordinal(part.search.list->pages().pop().bytes(), [&](const char* at) {
      if (const auto& list = next[load<std::uint8_t>(at + offset)].list) list->add(bytes_of_ordinal(at));
    });
    world.poll();
  }
  for (OrdinalSearch& search : next) {
    if (search.wanted.empty()) continue;
    search.list->pages();  // Lets its last page spill.
    left.push_back({std::move(search), depth});
  }
}

}  // namespace

void find_ordinals(World& world, PagePool& pool, std::vector<OrdinalSearch> searches, ListsAre lists) {
  std::vector<Narrowed> left;
  for (OrdinalSearch& search : searches) left.push_back({std::move(search)});
  while (!left.empty()) {
    std::vector<Narrowed> parts;
    for (; !left.empty() && parts.size() < kSearchesAtOnce; left.pop_back())
      parts.push_back(std::move(left.back()));
    std::vector<std::uint64_t> counts(parts.size() * kByteValues);
    const auto counts_of = [&](std::size_t part) {
      return std::span(counts).subspan(part * kByteValues, kByteValues);
    };
    for (std::size_t i = 0; i < parts.size(); ++i) count_bytes(world, parts[i], counts_of(i));
    if (lists == ListsAre::kSpreadOverRanks) world.all_reduce(counts, World::Op::kSum);
    for (std::size_t i = 0; i < parts.size(); ++i)
      narrow(world, pool, std::move(parts[i]), counts_of(i), left);
  }
}

}  // namespace rankfold

#include "rankfold/shuffle/sort/run_sorter.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "rankfold/shuffle/sort/integers.h"

namespace rankfold {
namespace {

constexpr std::size_t kFewestForPrefixes = 5;
// Records that tie lie anywhere in the run, so they are fetched before they are compared.
constexpr std::size_t kAhead = 8;
constexpr std::size_t kFetchedAtOnce = 256;

std::string_view from(std::string_view text, std::size_t depth) {
  return text.substr(std::min(depth, text.size()));
}

}  // namespace

RunSorter::RunSorter(Memory& memory) : records_(memory), words_(memory) {}

void RunSorter::sort(const std::vector<Page>& pages) {
  size_ = 0;
  for (const Page& page : pages) {
    fetch_all(page.bytes());
    framing::for_each(page.bytes(), [&](const Record& /*record*/, std::string_view framed) {
      records_.reserve((size_ + 1) * sizeof(char*));
      records_.as<const char*>()[size_++] = framed.data();
    });
  }
  words_.reserve(size_ * sizeof(std::uint64_t));
  const std::span<std::uint64_t> words = words_.as<std::uint64_t>().first(size_);
  std::iota(words.begin(), words.end(), std::uint64_t{0});
  number_mask_ = std::bit_ceil(size_) - 1;
  for (tied_.push_back({words, 0}); !tied_.empty();) {
    const Range range = tied_.back();
    tied_.pop_back();
    sort_range(range);
  }
}

void RunSorter::sort_by_comparing(Range range) const {
  if (range.words.size() < 2) return;
  std::ranges::sort(range.words, [&](std::uint64_t left, std::uint64_t right) {
    const std::string_view a = text_of(left);
    const std::string_view b = text_of(right);
    const std::size_t depth = std::min({range.depth, a.size(), b.size()});
    return a.substr(depth) < b.substr(depth);
  });
}

void RunSorter::sort_range(Range range) {
  const std::span<std::uint64_t> words = range.words;
  if (words.size() < kFewestForPrefixes) {
    sort_by_comparing(range);
    return;
  }
  for (const std::uint64_t word : words.first(std::min(words.size(), kFetchedAtOnce)))
    fetch_early(record_of(word));
  std::string_view shared = from(text_of(words[0]), range.depth);
  for (std::size_t i = 1; i < words.size() && !shared.empty(); ++i) {
    shared = shared.substr(0, common_prefix(shared, from(text_of(words[i]), range.depth)));
  }
  const std::size_t depth = range.depth + shared.size();
  const std::uint64_t mask = number_mask_;
  std::size_t longest = 0;
  for (std::uint64_t& word : words) {
    const std::string_view rest = from(text_of(word), depth);
    longest = std::max(longest, rest.size());
    word = (order_prefix(rest.data(), rest.size()) & ~mask) | (word & mask);
  }
  if (longest == 0) {
    std::ranges::sort(words, {}, [&](std::uint64_t word) { return text_of(word).size(); });
    return;
  }
  sort_integers(words);

  const std::size_t next_depth = depth + (static_cast<std::size_t>(std::countl_zero(mask)) / 8);
  for (std::size_t begin = 0, end = 1; begin < words.size(); begin = end++) {
    fetch_early(record_of(words[std::min(end + kAhead, words.size() - 1)]));
    while (end < words.size() && (words[begin] ^ words[end]) <= mask) ++end;
    const Range tied{words.subspan(begin, end - begin), next_depth};
    if (tied.words.size() >= kFewestForPrefixes) {
      tied_.push_back(tied);
    } else {
      sort_by_comparing(tied);
    }
  }
}

}  // namespace rankfold

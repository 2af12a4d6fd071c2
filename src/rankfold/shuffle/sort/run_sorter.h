// Sorts framed records in memory by their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/record/record.h"

namespace rankfold {

// Each record is stood for by one word, which holds a few of its bytes above its number. The words are sorted
// by vector code, and those that tie are given further bytes and sorted again.
class RunSorter {
 public:
  explicit RunSorter(Memory& memory);
  RunSorter(const RunSorter&) = delete;
  RunSorter& operator=(const RunSorter&) = delete;

  // `pages` outlive the calls of at().
  void sort(const std::vector<Page>& pages);
  std::size_t size() const { return size_; }
  const char* at(std::size_t rank) const { return record_of(words_.as<std::uint64_t>()[rank]); }

 private:
  struct Range {
    std::span<std::uint64_t> words;
    std::size_t depth;  // The records agree on this many bytes, counting those past their ends as zeros.
  };

  const char* record_of(std::uint64_t word) const { return records_.as<const char*>()[word & number_mask_]; }
  std::string_view text_of(std::uint64_t word) const {
    return framing::joined(framing::get(record_of(word)));
  }
  void sort_range(Range range);
  void sort_by_comparing(Range range) const;

  Buffer records_;
  Buffer words_;
  std::size_t size_ = 0;
  std::uint64_t number_mask_ = 0;
  std::vector<Range> tied_;
};

}  // namespace rankfold

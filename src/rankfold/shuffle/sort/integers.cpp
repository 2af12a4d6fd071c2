#include "rankfold/shuffle/sort/integers.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace rankfold {

void sort_integers(std::span<std::uint64_t> integers) {
  // Highway 1.0 asks the kernel for a random seed in every call, which takes longer than a short sort.
  constexpr std::size_t kFewestForVectors = 48;
  if (integers.size() < kFewestForVectors) {
    std::ranges::sort(integers);
  } else {
    thread_local const hwy::Sorter kSorter;
    kSorter(integers.data(), integers.size(), hwy::SortAscending());
  }
}

}  // namespace rankfold

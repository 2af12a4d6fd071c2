#include "binding/datasets/lineage.h"

#include <vector>

namespace rankfold::python {

Flow Parent::build(Job& job) const {
  constexpr int kLongestLineage = 10000;
  static int depth = 0;
  if (depth == kLongestLineage) {
    throw_python(PyExc_RecursionError,
                 "a dataset has over 10,000 steps to compute. Call cache() in the loop that makes them. If a "
                 "failure has dropped the caches, run the loop again.");
  }
  struct Level {
    Level() { ++depth; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth; }
  };
  const Level level;
  return dataset_->build(job);
}

void Parent::release(const LazyDataset* dataset) {
  thread_local std::vector<const LazyDataset*>* outer = nullptr;
  if (outer != nullptr) return outer->push_back(dataset);
  std::vector waiting{dataset};
  for (outer = &waiting; !waiting.empty();) {
    const std::unique_ptr<const LazyDataset> next(waiting.back());
    waiting.pop_back();
  }
  outer = nullptr;
}

}  // namespace rankfold::python

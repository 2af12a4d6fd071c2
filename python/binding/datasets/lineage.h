// How a dataset refers to the one that it is made from. A loop makes very long chains of them.
#pragma once

#include <memory>

#include "binding/datasets/flow.h"
#include "binding/lazy.h"

namespace rankfold::python {

using LazyDataset = Lazy<Flow>;

class Parent {
 public:
  explicit Parent(const LazyDataset& dataset) : dataset_(new LazyDataset(dataset), release) {}

  // Throws RecursionError before the stack could overflow.
  Flow build(Job& job) const;

 private:
  // Destroys a chain link by link, where the destructors would call each other.
  static void release(const LazyDataset* dataset);

  std::shared_ptr<const LazyDataset> dataset_;
};

}  // namespace rankfold::python

// What one input of a step has taken in, kept until a checkpoint saves it.
#pragma once

#include <cstddef>
#include <utility>

#include "rankfold/base/pages.h"
#include "rankfold/record/record.h"

namespace rankfold {

class Journal {
 public:
  explicit Journal(PagePool& pool) : pool_(pool), pages_(pool) {}

  void add(const Record& record) {
    const std::size_t size = framing::framed_bound(record);
    if (page_.room() < size) pages_.push(std::exchange(page_, pool_.allocate(size)));
    page_.set_end(framing::put(page_.end(), record));
  }

  // The framed records that have not been saved.
  Spool& pages() {
    pages_.push(std::exchange(page_, {}));
    return pages_;
  }

 private:
  PagePool& pool_;
  Page page_;
  Spool pages_;
};

}  // namespace rankfold

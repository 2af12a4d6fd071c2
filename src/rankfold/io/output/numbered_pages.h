// Pages that arrive in any order, and are read in the order of their numbers.
#pragma once

#include <cstdint>
#include <map>

#include "rankfold/base/pages.h"

namespace rankfold {

class NumberedPages {
 public:
  explicit NumberedPages(PagePool& pool) : pages_(pool) {}

  std::size_t size() const { return pages_.page_count(); }

  // The page is not empty.
  void add(std::uint64_t number, Page page) {
    if (last_run_ == nullptr || number != next_number_) last_run_ = &(runs_[number] = {size(), size()});
    ++last_run_->end;
    next_number_ = number + 1;
    pages_.push(std::move(page));
  }

  // Calls f() with a copy of each page.
  template <class F>
  void for_each(F f) {
    for (const auto& [number, run] : runs_) {
      for (std::size_t place = run.first; place < run.end; ++place) f(pages_.read(place));
    }
  }

 private:
  // Pages whose numbers follow each other, as do their places in the spool.
  struct Run {
    std::size_t first;
    std::size_t end;
  };

  Spool pages_;
  std::map<std::uint64_t, Run> runs_;
  Run* last_run_ = nullptr;
  std::uint64_t next_number_ = 0;
};

}  // namespace rankfold

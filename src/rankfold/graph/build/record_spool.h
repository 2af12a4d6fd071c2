// Spools of records that are written once and read in order.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "rankfold/base/pages.h"
#include "rankfold/record/record.h"

namespace rankfold {

// Out of line: inlined, its wide loads of the Page stall on the narrow stores of the loop around it.
[[gnu::noinline]] inline void turn_page(PagePool& pool, Page& open, Spool& spool) {
  spool.push(std::move(open));
  open = pool.allocate();
}

// Adds a record of fixed size to the open page, which goes to the spool when it is full.
template <class Fixed>
void append_record(PagePool& pool, Page& open, Spool& spool, const Fixed& record) {
  if (open.room() < sizeof record) [[unlikely]] {
    turn_page(pool, open, spool);
  }
  char* const end = open.end();
  open.set_end(end + sizeof record);
  store(end, record);
}

class TextWriter {
 public:
  TextWriter(PagePool& pool, Spool& spool) : pool_(pool), spool_(spool) {}

  void add(std::string_view text) {
    const Record record{text, {}};
    if (open_.room() < framing::framed_bound(record)) {
      finish();
      open_ = pool_.allocate(framing::framed_bound(record));
    }
    open_.set_end(framing::put(open_.end(), record));
  }
  void finish() { spool_.push(std::move(open_)); }

 private:
  PagePool& pool_;
  Spool& spool_;
  Page open_;
};

// Calls f(text) for each that a TextWriter put in this page.
template <class F>
void for_each_text(const Page& page, F&& f) {
  framing::for_each(page.bytes(), [&](const Record& record, std::string_view /*framed*/) { f(record.key); });
}

}  // namespace rankfold

// What one input of a step has taken in, kept until a checkpoint saves it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/base/segment.h"
#include "rankfold/record/record.h"

namespace rankfold {

// Any rank may load any record, in any order. But the records of a segment go to one rank, in their order.
class Journal {
 public:
  // The record that begins or ends a segment. No record inside a segment has a key of one byte.
  struct Mark {
    Segment segment;
    bool is_end;

    static std::optional<Mark> of(const Record& record);
  };

  explicit Journal(PagePool& pool) : pool_(pool), pages_(pool) {}

  void add(const Record& record) {
    make_room(framing::framed_bound(record));
    page_.set_end(framing::put(page_.end(), record));
  }
  // Encodes in place, as framing::put() does.
  template <class PutKey, class PutValue>
  void add(std::size_t bound, PutKey&& put_key, PutValue&& put_value) {
    make_room(framing::framed_bound(bound));
    page_.set_end(framing::put(page_.end(), bound, put_key, put_value));
  }

  void begin_segment(Segment segment);
  void end_segment(Segment segment);

  // The framed records that have not been saved.
  Spool& pages() {
    end_page();
    return pages_;
  }
  // For each of those pages, 1 if it continues a segment of the page before. The caller takes the pages too.
  std::vector<std::uint8_t> take_continuations() { return std::exchange(continuations_, {}); }

 private:
  void make_room(std::size_t size) {
    if (page_.room() < size) [[unlikely]]
      begin_page(size);
  }
  void begin_page(std::size_t size);
  void end_page() { pages_.push(std::exchange(page_, {})); }
  void add(Mark mark);

  PagePool& pool_;
  Page page_;
  Spool pages_;
  std::vector<std::uint8_t> continuations_;
  bool is_in_segment_ = false;
};

}  // namespace rankfold

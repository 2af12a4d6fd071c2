#include "rankfold/runtime/checkpoint/journal.h"

#include "rankfold/record/codec.h"

namespace rankfold {

std::optional<Journal::Mark> Journal::Mark::of(const Record& record) {
  if (record.key.size() != 1) return std::nullopt;
  const char* at = record.value.data();
  return Mark{{get_unsigned(at), get_unsigned(at), get_unsigned(at) != 0}, record.key == ")"};
}

void Journal::add(Mark mark) {
  add(
      1 + (3 * kIntegerBound), [&](char* out) { return store(out, mark.is_end ? ')' : '('); },
      [&](char* out) {
        const auto [index, part, last_part] = mark.segment;
        return put_unsigned(put_unsigned(put_unsigned(out, index), part), last_part ? 1 : 0);
      });
}

void Journal::begin_segment(Segment segment) {
  // Otherwise one page would tie segment to segment, and a single rank would load them all.
  if (!continuations_.empty() && continuations_.back() != 0) end_page();
  add(Mark{segment, false});
  is_in_segment_ = true;
}

void Journal::end_segment(Segment segment) {
  add(Mark{segment, true});
  is_in_segment_ = false;
}

void Journal::begin_page(std::size_t size) {
  end_page();
  page_ = pool_.allocate(size);
  continuations_.push_back(is_in_segment_ ? 1 : 0);
}

}  // namespace rankfold

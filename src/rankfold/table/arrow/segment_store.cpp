#include "rankfold/table/arrow/segment_store.h"

#include <algorithm>

namespace rankfold::arrow {

char* SegmentStore::add(std::size_t size) {
  if (open_.room() < size) {
    pages_.push(std::exchange(open_, {}));
    open_ = pool_.allocate(size);
    begin_segment(pieces_.back().segment);
  }
  pieces_.back().size += size;
  open_.set_end(open_.end() + size);
  return open_.end() - size;
}

void SegmentStore::finish() {
  pages_.push(std::exchange(open_, {}));
  std::ranges::stable_sort(pieces_, {}, &Piece::segment);
}

void SegmentStore::clear() {
  pages_.clear();
  open_ = {};
  page_read_.reset();
  pieces_ = {};
}

std::string_view SegmentStore::read(const Piece& piece) {
  if (piece.size == 0) return {};
  if (page_read_ != piece.page) open_ = pages_.read(piece.page);
  page_read_ = piece.page;
  return open_.bytes().substr(piece.offset, piece.size);
}

}  // namespace rankfold::arrow

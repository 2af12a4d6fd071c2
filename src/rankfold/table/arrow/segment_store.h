// Holds bytes that belong to this rank's segments, in memory or on scratch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/base/segment.h"

namespace rankfold::arrow {

class SegmentStore {
 public:
  // What was added to one segment and lies in one page. A segment has at least one piece, which may be empty.
  struct Piece {
    Segment segment;
    std::size_t page;
    std::size_t offset;
    std::size_t size = 0;
  };

  explicit SegmentStore(PagePool& pool) : pool_(pool), pages_(pool) {}

  void begin_segment(Segment segment) { pieces_.push_back({segment, pages_.page_count(), open_.size()}); }
  // Room for so many bytes, which stay in one piece.
  char* add(std::size_t size);
  void finish();
  void clear();

  // These come after finish(). The pieces are in order.
  const std::vector<Piece>& pieces() const { return pieces_; }
  // It is followed by kPadding bytes, and lasts until the next call.
  std::string_view read(const Piece& piece);

 private:
  PagePool& pool_;
  Spool pages_;
  Page open_;  // After finish(), a copy of the page that was read last.
  std::optional<std::size_t> page_read_;
  std::vector<Piece> pieces_;
};

}  // namespace rankfold::arrow

// Turns the ranks' segments of output into chunks of a fixed size, each whole on one rank.
//
// A network file system widens a write to whole pages, so two hosts that write next to each other spoil each
// other's bytes. And compressed bytes depend on where their members are cut. Both need output in pieces at
// fixed offsets. A chunk goes to the rank that has its first byte, so most bytes stay where they were made.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "rankfold/io/output/stretches.h"

namespace rankfold {

// Bytes of one of the output's files.
struct Extent {
  std::uint64_t file;
  std::uint64_t offset;
  std::uint64_t size;
};

class Chunker {
 public:
  // The chunk's index is its file's number, and its part its number in that file. A file's last chunk is
  // shorter than the others, and may be empty. The bytes are valid during the call.
  using Use = std::function<void(Segment chunk, std::string_view bytes)>;

  // Where this rank's pages went, in the order in which it appended them. Headers are left out.
  struct Trail {
    SegmentRange range;
    std::vector<Extent> pages;
  };

  // Collective. Every file starts with `header`.
  Chunker(World& world, PagePool& pool, std::size_t chunk_size, std::string header, Use use);

  // As for a Destination. They call `use` for the chunks that are ready.
  void append(Page page);
  void begin_file();
  void end_segments(SegmentRange range);
  // Collective. Returns the number of files.
  std::uint64_t finish();

  const std::deque<Trail>& trails() const { return trails_; }

 private:
  struct Length {
    std::uint64_t new_files = 0;
    std::uint64_t bytes = 0;  // Since the last of them began.

    void operator+=(const Length& later) {
      bytes = later.bytes + (later.new_files > 0 ? 0 : bytes);
      new_files += later.new_files;
    }
  };
  struct Place {
    std::uint64_t file = 0;
    std::uint64_t offset = 0;
    int owner = 0;  // Of the chunk that is begun, unless `offset` is at the start of one.
  };
  struct Label {
    std::uint64_t file;
    std::uint64_t offset;
    bool ends_file;
  };
  struct Chunk {
    Segment name;
    std::size_t size;
    std::size_t filled = 0;
    std::unique_ptr<Spool> pieces;
    std::vector<std::size_t> offsets;
  };
  using Placed = Stretches<Length, Place>::Placed;

  Place after(const Place& place, const Length& length, int rank) const;
  void deliver(const Placed& stretch);
  void deliver_bytes(std::string_view bytes, Place& at);
  void deliver_piece(Page piece, Place& at, const Label& label);
  void end_file(Place& at);
  void collect(Page piece, const Label& label);
  void use_ready_chunks();

  World& world_;
  PagePool& pool_;
  std::size_t chunk_size_;
  std::string header_;
  Use use_;
  // What waits for its place: the size of each page, or 0 where a file begins.
  Spool pages_;
  std::deque<std::size_t> sizes_;
  std::deque<Trail> trails_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Chunk> begun_;  // By file and number.
  std::deque<Chunk> ready_;
  Buffer whole_;
  Stretches<Length, Place> stretches_;
  Channel channel_;
};

}  // namespace rankfold

// Passes the blocks of a stream, which only one rank can read, to ranks that have nothing else to do.
#pragma once

#include <deque>
#include <functional>

#include "rankfold/comm/channel.h"
#include "rankfold/io/input/loading/loaded_block.h"

namespace rankfold {

class BlockSharing {
 public:
  BlockSharing(World& world, PagePool& pool);

  // Sends the block if a rank is waiting for one.
  bool offer(LoadedBlock& loaded);
  // This rank will offer nothing more.
  void stop_offering();
  // Takes blocks from `reader` until it has no more.
  void help(int reader, const std::function<void(LoadedBlock)>& process);

  void close() { channel_.close(); }

 private:
  enum class Kind : std::uint8_t { kWant, kBlock, kNone };
  struct Trailer {
    Segment segment;
    std::uint32_t file;
    std::uint32_t heading_size;  // The heading follows the text.
    std::uint64_t line;
    std::uint8_t last_separator;
    Outline::Mark next_mark;
    bool ends_file;
    Kind kind;
  };

  void handle(int sender, Page message);
  void send_note(int rank, Kind kind) { channel_.send_note(rank, Trailer{{}, 0, 0, 0, 0, {}, false, kind}); }

  World& world_;
  PagePool& pool_;
  bool offering_ = true;
  std::deque<int> waiting_ranks_;
  std::deque<LoadedBlock> received_;
  int unanswered_ = 0;
  bool refused_ = false;
  Channel channel_;
};

}  // namespace rankfold

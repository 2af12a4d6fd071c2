// One split of a compressed file: the text of the members that start within its bytes.
//
// Its rank guesses where the first of them is, decodes them, and cuts the text into blocks, which it holds.
// The baton of the split before then *settles* it. That proves the guess, and brings the start of the first
// record, the line number and the heading. A wrong guess costs time, and never changes the blocks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "rankfold/io/codecs/members.h"
#include "rankfold/io/input/loading/batons.h"

namespace rankfold {

class PackedSplit {
 public:
  // Thrown through the decoder by `serve`, so that it is not taken for the result of a wrong guess.
  struct Interruption {
    Error error;
  };

  // It holds about `most_held` bytes of text at most. `serve` is called about every millisecond of decoding.
  PackedSplit(const LoaderContext& context, const Split& split, std::shared_ptr<Members> members,
              std::uint64_t most_held, std::function<void()> serve);
  PackedSplit(const PackedSplit&) = delete;
  PackedSplit& operator=(const PackedSplit&) = delete;
  ~PackedSplit() = default;

  const Split& split() const { return split_; }
  bool has_members() const { return start_ < 8 * split_.end; }
  std::uint64_t bytes_held() const { return pages_->bytes(); }
  bool is_settled() const { return is_settled_; }
  // Whether a decoder is open, with its window.
  bool is_decoding() const { return loader_ && !end_; }
  // Whether the last block is cut.
  bool is_cut() const { return is_cut_; }

  void guess();
  // Decodes nothing.
  void settle(Baton baton);

  // The rest is for a settled split. Once it has proved too long to hold, it is cut only as it is taken.
  bool can_cut() const { return is_settled_ && !is_cut_ && (!is_long_ || blocks_.empty()); }
  void cut_block();
  // Once, when all is cut. Throws if the checksum is wrong.
  Baton pass_on();
  bool has_block() const { return is_settled_ && !blocks_.empty(); }
  LoadedBlock take_block();

 private:
  class Decoding;

  void start(std::unique_ptr<ByteStream> text, Leftover before);
  void decode_from(std::uint64_t place, Leftover before);
  bool join(const Leftover& before);
  void drop_blocks();

  LoaderContext context_;
  Split split_;
  std::shared_ptr<Members> members_;
  std::uint64_t most_held_;
  std::function<void()> serve_;

  std::uint64_t start_ = World::kNowhere;  // The place of the first member.
  std::optional<MembersEnd> end_;          // Once all are decoded.
  std::uint32_t checksum_before_ = 0;
  std::optional<StreamLoader> loader_;
  // The first block keeps its page. Those of the others lie in the spool.
  std::deque<LoadedBlock> blocks_;
  std::unique_ptr<Spool> pages_;
  std::uint64_t guessed_blocks_ = 0;  // Those that were cut before the split was settled.
  bool is_settled_ = false;
  bool is_cut_ = false;
  bool is_long_ = false;
};

}  // namespace rankfold

// Numbers the splits of the input, and hands each to whichever rank is free.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/io/inputs.h"

namespace rankfold {

// A byte range of a file, or the whole of a stream. Its number does not depend on the rank count.
struct Split {
  std::uint64_t number;
  std::size_t file;
  std::uint64_t begin;
  std::uint64_t end;
  bool is_stream;
};

// The root hands splits out in order, between its own records. It needs no one-sided calls, which fail
// between TCP hosts.
class SplitQueue {
 public:
  // Begins at split `first`, and ends early once should_end(splits handed out), if there is one, says so.
  SplitQueue(World& world, PagePool& pool, const Inputs& inputs, std::uint64_t first,
             std::function<bool(std::uint64_t)> should_end);

  // Asks for a split, unless an answer is awaited or none is left.
  void request();
  // Asks until `count` are awaited or have arrived, so that a busy root does not leave this rank idle. Near
  // the end of the input, or among streams, that would unbalance the ranks, and it asks for fewer.
  void request_ahead(std::size_t count);
  // Has the root hand out no more.
  void end_early() { channel_.send_note(0, Note{Kind::kEnd, 0}); }
  // For a stream that was handed out before `first`.
  void add_stream_reader(int rank) { stream_readers_.insert(rank); }
  Split split_of(std::uint64_t number) const;
  // While set, the split that arrives next is this rank's position in the input.
  void set_idle(bool is_idle) { is_idle_ = is_idle; }
  bool has_arrived() const { return !arrived_.empty(); }
  Split take();
  // No more will arrive.
  bool is_exhausted() const { return exhausted_ && awaited_ == 0 && arrived_.empty(); }

  // For a rank that has done all its splits: another that may still be reading a stream. Waits for the root.
  std::optional<int> find_stream_reader();

  // On the root: the share of the input's bytes that come before `offset` in a split.
  double fraction_before(const Split& split, std::uint64_t offset) const;

  // On the root.
  std::uint64_t next_split() const { return next_; }
  bool has_handed_out_all() const { return next_ >= splits_before_.back(); }

  void close() { channel_.close(); }

 private:
  enum class Kind : std::uint8_t { kWantSplit, kSplit, kNoSplit, kWantReader, kReader, kNoReader, kEnd };
  struct Note {
    Kind kind;
    std::uint64_t value;
  };

  void handle(int sender, Note note);
  void ask(Kind kind);
  void hand_out(int rank);

  World& world_;
  const Inputs& inputs_;
  // For each file, and one more for the end.
  std::vector<std::uint64_t> splits_before_;
  std::vector<std::uint64_t> bytes_before_;
  bool any_stream_ = false;

  std::deque<std::uint64_t> arrived_;
  std::size_t awaited_ = 0;
  std::uint64_t latest_ = 0;
  bool is_idle_ = false;
  bool exhausted_ = false;
  std::optional<int> reader_;

  // On the root.
  std::uint64_t first_;
  std::uint64_t next_;
  std::function<bool(std::uint64_t)> should_end_;
  bool has_ended_ = false;
  std::set<int> stream_readers_;
  int last_named_reader_ = -1;

  Channel channel_;
};

}  // namespace rankfold

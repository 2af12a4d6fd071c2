// Hands runs of splits to whichever ranks are free.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/io/input/read_rounds.h"
#include "rankfold/io/input/run_sizer.h"
#include "rankfold/io/input/splits.h"

namespace rankfold {

// For one round. The root hands the runs out in order, between its own records. It needs no one-sided calls,
// which fail between TCP hosts.
class HandOut {
 public:
  // Called for each of this rank's runs soon after it arrives, which may be before the last is done.
  using Arrival = std::function<void(Run run)>;

  HandOut(World& world, PagePool& pool, const Splits& splits, const ReadRounds& round, Arrival arrival = {});

  // Calls read(split, the run that it is in) until no split is left for this rank.
  void for_each(const std::function<void(const Split&, Run)>& read);
  // For a `read` that takes long: takes in the runs that have arrived.
  void accept_runs();
  // On the root: about how much of the input is done, when `part` of the current split is.
  double fraction_done(double part = 0) const;

  // For a rank that keeps splits after `read` has returned: the position of the earliest, or World::kNowhere.
  void hold(std::uint64_t position);
  // This rank asks for no more. Not all ranks may do so while splits are left.
  void retire() { is_exhausted_ = true; }
  // Has the root hand out no more.
  void end_early() { channel_.send_note(0, Note{Kind::kEnd}); }
  // For a stream that was handed out in an earlier round.
  void add_stream_reader(int rank) { stream_readers_.insert(rank); }
  // After for_each(): another rank that may still be reading a stream. Waits for the root.
  std::optional<int> find_stream_reader();

  // Collective.
  void close() { channel_.close(); }
  // Collective, after close(). The first split that was not handed out.
  std::uint64_t next_split() const { return world_.max(next_); }

 private:
  using Clock = std::chrono::steady_clock;
  enum class Kind : std::uint8_t { kWantRun, kRun, kWantReader, kReader, kEnd };
  struct Note {
    Kind kind;
    Run run = {};  // Empty if none is left.
    RunSizer::Done done = {};
    int reader = -1;  // Negative if none is left.
  };

  void set_position(std::uint64_t position);
  bool wait_for_run();
  void ask_for_run();
  void handle(int sender, const Note& note);
  void receive(Run run);
  Run choose_run(int rank, RunSizer::Done done);
  void hand_out(int rank, RunSizer::Done done);
  int choose_stream_reader(int helper);

  World& world_;
  const Splits& splits_;
  const ReadRounds& round_;
  Arrival arrival_;

  std::deque<Run> arrived_;
  std::deque<Run> accepted_;
  bool is_asking_ = false;
  bool is_idle_ = false;
  bool is_exhausted_ = false;
  int reader_ = -1;
  std::uint64_t position_ = World::kNowhere;
  std::uint64_t held_position_ = World::kNowhere;
  Clock::time_point start_;
  std::uint64_t cost_done_ = 0;
  std::uint64_t current_cost_ = 0;

  // On the root.
  RunSizer sizer_;
  std::uint64_t next_;
  std::uint64_t runs_given_ = 0;
  int last_taker_ = 0;
  bool has_ended_ = false;
  std::set<int> stream_readers_;
  int last_named_reader_ = -1;

  Channel channel_;
};

}  // namespace rankfold

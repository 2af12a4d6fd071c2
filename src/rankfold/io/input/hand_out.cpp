#include "rankfold/io/input/hand_out.h"

#include <algorithm>

#include "rankfold/comm/mailbox.h"
#include "rankfold/io/input/block.h"

namespace rankfold {
namespace {

// A rank asks for its next run at most this many splits before it needs it.
constexpr std::uint64_t kMostLead = 16;

RunSizer::Limits limits_of(World& world, const Memory& memory, const ReadRounds& round) {
  RunSizer::Limits limits;
  // A rank holds what it makes of about two runs. Few ranks can afford runs that stay in the cache.
  if (round.keeps_ranks_close)
    limits.cost = std::min(std::clamp(2 * kMiB * world.ranks(), 8 * kMiB, 64 * kMiB), memory.limit() / 8);
  // A pause waits for the runs in hand.
  if (round.should_pause) limits.seconds = 1;
  // Where all ranks take turns on the same cores, one that looks slow has only missed a few turns.
  const Hosts& hosts = world.mailbox().hosts;
  limits.speeds_last = !(hosts.is_only_host() && hosts.is_crowded());
  return limits;
}

}  // namespace

HandOut::HandOut(World& world, PagePool& pool, const Splits& splits, const ReadRounds& round, Arrival arrival)
    : world_(world),
      splits_(splits),
      round_(round),
      arrival_(std::move(arrival)),
      sizer_(world.ranks(), splits.cost_of({round.next_split, splits.count()}),
             limits_of(world, pool.memory(), round)),
      next_(round.next_split),
      channel_(world, pool,
               [this](int sender, Page message) { handle(sender, load<Note>(message.data())); }) {}

void HandOut::for_each(const std::function<void(const Split&, Run)>& read) {
  while (wait_for_run()) {
    const Run run = accepted_.front();
    accepted_.pop_front();
    if (cost_done_ == 0) start_ = Clock::now();
    const std::uint64_t lead = std::clamp<std::uint64_t>(run.size() / 4, 1, kMostLead);
    for (std::uint64_t number = run.first; number < run.end; ++number) {
      const Split split = splits_[number];
      // Asking ahead hides a busy root. But decoding takes long, and what was asked for would wait behind it.
      if (run.end - number <= lead && cost_done_ > 0 && !split.is_packed &&
          !splits_.has_stream({number, run.end}))
        ask_for_run();
      set_position(position_of({number}));
      current_cost_ = splits_.cost_of({number, number + 1});
      read(split, run);
      cost_done_ += std::exchange(current_cost_, 0);
      accept_runs();
    }
  }
}

void HandOut::hold(std::uint64_t position) {
  held_position_ = position;
  set_position(position_);
}

void HandOut::set_position(std::uint64_t position) {
  position_ = position;
  world_.set_position(std::min(position, held_position_));
}

void HandOut::accept_runs() {
  for (; !arrived_.empty(); arrived_.pop_front()) {
    accepted_.push_back(arrived_.front());
    if (arrival_) arrival_(accepted_.back());
  }
}

bool HandOut::wait_for_run() {
  if (accepted_.empty() && arrived_.empty()) {
    set_position(World::kNowhere);
    is_idle_ = true;
    ask_for_run();
    world_.wait_until([&] { return !arrived_.empty() || !is_asking_; });
    is_idle_ = false;
  }
  accept_runs();
  return !accepted_.empty();
}

void HandOut::ask_for_run() {
  if (is_asking_ || is_exhausted_ || !arrived_.empty() || !accepted_.empty()) return;
  is_asking_ = true;
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  channel_.send_note(0, Note{.kind = Kind::kWantRun, .done = {static_cast<double>(cost_done_), seconds}});
}

std::optional<int> HandOut::find_stream_reader() {
  if (!splits_.has_stream({0, splits_.count()})) return std::nullopt;
  is_asking_ = true;
  channel_.send_note(0, Note{Kind::kWantReader});
  world_.wait_until([&] { return !is_asking_; });
  return reader_ >= 0 ? std::optional(reader_) : std::nullopt;
}

// The other ranks that have work are taken to be as far as the root.
double HandOut::fraction_done(double part) const {
  const auto before = [&](std::uint64_t split) { return static_cast<double>(splits_.cost_before(split)); };
  const double own = static_cast<double>(cost_done_) + (part * static_cast<double>(current_cost_));
  const auto workers = static_cast<double>(std::min<std::uint64_t>(runs_given_, world_.ranks()));
  return std::min(before(round_.next_split) + (own * workers), before(next_)) / (before(splits_.count()) + 1);
}

void HandOut::handle(int sender, const Note& note) {
  switch (note.kind) {
    case Kind::kWantRun:
      hand_out(sender, note.done);
      break;
    case Kind::kRun:
      is_asking_ = false;
      is_exhausted_ = note.run.size() == 0;
      if (!is_exhausted_) receive(note.run);
      break;
    case Kind::kWantReader:
      channel_.send_note(sender, Note{.kind = Kind::kReader, .reader = choose_stream_reader(sender)});
      break;
    case Kind::kReader:
      is_asking_ = false;
      reader_ = note.reader;
      break;
    case Kind::kEnd:
      has_ended_ = true;
      break;
  }
}

// The position is set at once, since news of a later rank's bad record may come in the same poll.
void HandOut::receive(Run run) {
  if (std::exchange(is_idle_, false)) set_position(position_of({run.first}));
  arrived_.push_back(run);
}

Run HandOut::choose_run(int rank, RunSizer::Done done) {
  if (has_ended_ || next_ >= splits_.count()) return {};
  const std::uint64_t left = splits_.cost_of({next_, splits_.count()});
  Run run = splits_.run_from(next_, sizer_.next(static_cast<std::size_t>(rank), done, left));
  for (std::uint64_t number = run.first; round_.should_pause && number < run.end; ++number) {
    has_ended_ = number > round_.next_split && round_.should_pause(number - round_.next_split);
    if (has_ended_) run.end = number;
  }
  next_ = run.end;
  return run;
}

void HandOut::hand_out(int rank, RunSizer::Done done) {
  Run run = choose_run(rank, done);
  for (; run.size() > 0; run = choose_run(rank, done)) {
    ++runs_given_;
    const int taker = splits_.is_pipe(run) ? 0 : rank;
    run.previous_taker = std::exchange(last_taker_, taker);
    if (splits_.has_stream(run)) stream_readers_.insert(taker);
    if (taker == rank) break;
    receive(run);
  }
  channel_.send_note(rank, Note{Kind::kRun, run});
}

int HandOut::choose_stream_reader(int helper) {
  stream_readers_.erase(helper);
  if (stream_readers_.empty()) return -1;
  const auto after = stream_readers_.upper_bound(last_named_reader_);
  return last_named_reader_ = after != stream_readers_.end() ? *after : *stream_readers_.begin();
}

}  // namespace rankfold

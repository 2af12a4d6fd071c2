#include "rankfold/io/input/loading/relay.h"

#include <algorithm>

namespace rankfold {
namespace {

// The text of one split, which may spill. Later splits wait while a longer one is parsed.
constexpr std::uint64_t kMostHeld = 256 * kMiB;
// A rank has so many splits in hand at most, and so many that have members.
constexpr std::size_t kMostInHand = 64;
constexpr std::ptrdiff_t kMostDecoded = 3;

}  // namespace

Relay::Relay(World& world, const LoaderContext& context, const Splits& splits, const ReadRounds& round,
             HandOut& hand_out, std::function<void(LoadedBlock)> process)
    : world_(world),
      context_(context),
      splits_(splits),
      round_(round),
      hand_out_(hand_out),
      process_(std::move(process)),
      batons_(world, context.pool) {}

std::shared_ptr<Members> Relay::members_for(std::size_t file) {
  if (members_ && file == file_) return members_;
  const Inputs& inputs = context_.inputs;
  members_ = members_of(
      {inputs.open(file), inputs.files()[file].size, inputs.memory(), [this] { serve_while_decoding(); }},
      compression_of(inputs.files()[file].path));
  file_ = file;
  // A fault in the file's head is not the result of a wrong guess.
  context_.framing.layout_of(file);
  return members_;
}

void Relay::ask_for_baton(const Split& split, Run run) {
  int holder = world_.rank();
  if (split.begin == 0) {
    batons_.offer(split.number, Baton());
  } else if (split.number == round_.next_split) {
    batons_.offer(split.number, round_.baton);
  } else {
    holder = run.previous_taker;
  }
  batons_.ask(split.number, holder);
}

void Relay::add(const Split& split, Run run) {
  PackedSplit& added =
      in_hand_.emplace_back(context_, split, members_for(split.file), world_.size() > 1 ? kMostHeld : 0,
                            [this] { serve_while_decoding(); });
  note_position();
  ask_for_baton(split, run);
  serve();
  if (!added.is_settled()) decode(added, &PackedSplit::guess);

  // Splits are parsed in order, so a rank that runs far ahead gains little. Not all can reach this bound.
  const Run all{round_.next_split, splits_.count()};
  if (added.has_members()) cost_taken_ += splits_.cost_of(run);
  if (splits_.are_all_packed() && 5 * cost_taken_ * world_.ranks() > 6 * splits_.cost_of(all))
    hand_out_.retire();
  work_until([&] { return has_room(); });
}

void Relay::finish() {
  if (!in_hand_.empty()) work_until([&] { return in_hand_.empty(); });
  members_.reset();
}

std::string Relay::baton_for(std::uint64_t next_split) {
  return next_split == round_.next_split ? round_.baton : batons_.keep(next_split);
}

bool Relay::has_room() const {
  std::uint64_t held = 0;
  for (const PackedSplit& split : in_hand_) held += split.bytes_held();
  return in_hand_.size() < kMostInHand && held <= context_.pool.memory().limit() / 8 &&
         std::ranges::count_if(in_hand_, &PackedSplit::has_members) < kMostDecoded &&
         std::ranges::none_of(in_hand_, &PackedSplit::is_decoding);
}

void Relay::work_until(const std::function<bool()>& done) {
  for (;;) {
    serve();
    if (work()) continue;
    if (done()) return;
    world_.wait_until([&] { return batons_.any_arrived(); });
  }
}

// Cuts or processes one block, if it can. Cutting comes first, since another rank waits for its end.
bool Relay::work() {
  if (const auto split = std::ranges::find_if(in_hand_, &PackedSplit::can_cut); split != in_hand_.end()) {
    decode(*split, &PackedSplit::cut_block);
    pass_on_if_cut(*split);
    return true;
  }
  if (in_hand_.empty() || !in_hand_.front().has_block()) return false;
  PackedSplit& first = in_hand_.front();
  process_(first.take_block());
  if (first.is_cut() && !first.has_block()) {
    in_hand_.pop_front();
    note_position();
  }
  return true;
}

void Relay::decode(PackedSplit& split, void (PackedSplit::*action)()) {
  decoding_ = &split;
  try {
    (split.*action)();
  } catch (const PackedSplit::Interruption& interruption) {
    throw interruption.error;
  }
  decoding_ = nullptr;
}

// Settles the splits whose batons have come.
void Relay::serve() {
  const PackedSplit* const busy = std::exchange(decoding_, nullptr);
  world_.poll();
  for (auto split = in_hand_.begin(); split != in_hand_.end() && batons_.any_arrived(); ++split) {
    if (&*split == busy || !batons_.has_arrived(split->split().number)) continue;
    split->settle(batons_.take(split->split().number));
    pass_on_if_cut(*split);
  }
  decoding_ = busy;
}

void Relay::serve_while_decoding() {
  try {
    if (decoding_ != nullptr) serve();
  } catch (const Error& error) {
    throw PackedSplit::Interruption{error};  // NOLINT(*-exception-baseclass): decode() alone catches it.
  }
}

void Relay::pass_on_if_cut(PackedSplit& split) {
  if (!split.is_cut()) return;
  const Baton baton = split.pass_on();
  const Split& place = split.split();
  if (place.end < context_.inputs.files()[place.file].size) batons_.offer(place.number + 1, baton);
}

void Relay::note_position() {
  hand_out_.hold(in_hand_.empty() ? World::kNowhere : position_of({in_hand_.front().split().number}));
}

}  // namespace rankfold

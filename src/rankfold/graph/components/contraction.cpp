#include "rankfold/graph/components/contraction.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "rankfold/graph/build/grouping.h"
#include "rankfold/shuffle/join/join_now.h"

namespace rankfold {

Contraction::Contraction(Context& context, SavedRounds& saved)
    : context_(context), saved_(saved), state_(context.pool) {
  begin_round();
}

void Contraction::begin_round() {
  state_.pending->reset_for_sorting(context_.world);
  forest_ = std::make_unique<LocalForest>(context_, state_.rounds / 2, *state_.pending);
}

// Ends a round, and gives the links that are left to the forest of the next.
void Contraction::contract() {
  const auto roots = std::exchange(state_.pending, std::make_unique<RecordStore>(context_.pool));
  RecordStore& round = state_.unanswered.emplace_back(context_.pool);
  round.reset();
  ++state_.rounds;
  begin_round();

  bool has_links = false;
  Outlet nowhere(context_, {});
  for_each_sorted_bucket(context_, *roots, nowhere, [&](std::size_t /*bucket*/, SortedCursor& cursor) {
    std::optional<std::uint64_t> current;
    MergedVertex first{};
    for (; !cursor.at_end(); cursor.advance()) {
      Decoder in(framing::joined(cursor.record()));
      const auto vertex = decode<Form::kKey, std::uint64_t>(in);
      const auto root = decode<Form::kKeyTail, MergedVertex>(in);
      if (std::exchange(current, vertex) != vertex) {
        first = root;
        round.add(root.id, vertex, root.least);
      } else if (root != first) {
        forest_->add(first, root);
        has_links = true;
      }
    }
  });
  round.pages();
  std::exchange(forest_, nullptr)->finish();
  state_.is_contracted = !context_.world.any(has_links);
  if (state_.is_contracted) state_.pending->reset();
}

// A root that has no answer from the round after is a whole component.
void Contraction::answer_last_round(const Answer& answer) {
  World& world = context_.world;
  RecordStore& round = state_.unanswered.back();
  RecordStore& later = *state_.pending;
  const auto give = [&](const Match& match) {
    Decoder own(match.left.value);
    const auto [vertex, least] = decode<Form::kKeyTail, std::tuple<std::uint64_t, std::uint64_t>>(own);
    Decoder found(match.right);
    answer(vertex, match.right.data() == nullptr ? least : decode<Form::kKeyTail, std::uint64_t>(found));
  };
  if (!world.any(later.count() > 0)) {
    take_records(world, round, [&](const Record& record) { give({record, {}}); });
  } else {
    join_now(context_, JoinKind::kLeft, emptying(world, round), round.bytes(), emptying(world, later),
             [&](std::span<const Match> matches) { std::ranges::for_each(matches, give); });
  }
  state_.unanswered.pop_back();
}

std::uint64_t Contraction::finish(const Answer& answer) {
  std::exchange(forest_, nullptr)->finish();
  if (saved_.has_state()) saved_.load(state_);
  while (!state_.is_contracted) {
    contract();
    saved_.between_rounds(state_);
  }
  while (state_.unanswered.size() > 1) {
    // The join has emptied this store before it gives its first match.
    answer_last_round([&](std::uint64_t vertex, std::uint64_t least) { state_.pending->add(vertex, least); });
    saved_.between_rounds(state_);
  }
  answer_last_round(answer);
  return state_.rounds;
}

}  // namespace rankfold

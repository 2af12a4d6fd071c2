#include "rankfold/graph/components/contraction.h"

#include <tuple>
#include <utility>

#include "rankfold/graph/build/grouping.h"
#include "rankfold/shuffle/join/join_now.h"

namespace rankfold {

Contraction::Contraction(Context& context) : context_(context) { begin_round(); }

void Contraction::begin_round() {
  roots_ = std::make_unique<RecordStore>(context_.pool);
  roots_->reset_for_sorting(context_.world, false);
  forest_ = std::make_unique<LocalForest>(context_, rounds_.size() / 2, *roots_);
}

// Ends a round, and begins the next. Returns whether that has any links.
bool Contraction::contract() {
  std::exchange(forest_, nullptr)->finish();
  const std::unique_ptr<RecordStore> roots = std::move(roots_);
  RecordStore& round = rounds_.emplace_back(context_.pool);
  round.reset(false);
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
  return context_.world.any(has_links);
}

// `later` has the answers for the round after, by vertex. A root that is not among them is a whole component.
void Contraction::answer_last_round(RecordStore& later, const Answer& answer) {
  World& world = context_.world;
  RecordStore& round = rounds_.back();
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
  rounds_.pop_back();
}

std::uint64_t Contraction::finish(const Answer& answer) {
  while (contract()) {
  }
  const std::uint64_t rounds = rounds_.size();
  // A join has emptied the store before it gives its first match.
  RecordStore answers(context_.pool);
  answers.reset(false);
  while (rounds_.size() > 1)
    answer_last_round(answers,
                      [&](std::uint64_t vertex, std::uint64_t least) { answers.add(vertex, least); });
  answer_last_round(answers, answer);
  return rounds;
}

}  // namespace rankfold

#include "rankfold/shuffle/join/join_now.h"

#include <memory>

#include "rankfold/shuffle/join/join.h"

namespace rankfold {
namespace {

class MatchFeeder final : public Feeder {
 public:
  explicit MatchFeeder(std::function<void(std::span<const Match>)> use) : use_(std::move(use)) {}

  void consume(const void* items, std::size_t count) override {
    use_({static_cast<const Match*>(items), count});
  }
  void end_segment() override {}

 private:
  std::function<void(std::span<const Match>)> use_;
};

}  // namespace

void join_now(Context& context, JoinKind kind, const JoinSide& left, std::uint64_t left_bytes,
              const JoinSide& right, const std::function<void(std::span<const Match>)>& use) {
  JoinStep::Sides sides{.context = context, .kind = kind, .order = JoinOrder::kAny, .is_reported = false};
  sides.right.reset_for_sorting(context.world);
  right(sides.right);
  // Every rank works through the whole of a broadcast side, so that must stay in proportion to its share.
  World& world = context.world;
  const bool may_broadcast = world.sum(sides.right.bytes()) <= world.sum(left_bytes) / world.ranks();
  const std::unique_ptr<JoinStep::Strategy> strategy =
      may_broadcast ? choose_strategy(sides) : shuffle_join(sides);
  strategy->sorts_left() ? sides.left.reset_for_sorting(world) : sides.left.reset();
  strategy->open_left();
  left(sides.left);
  strategy->close_left();

  Step reader(context, "");
  reader.inputs().push_back({nullptr, std::make_unique<MatchFeeder>(use), ""});
  Outlet outlet(context, {{&reader, 0}});
  strategy->produce(outlet);
}

}  // namespace rankfold

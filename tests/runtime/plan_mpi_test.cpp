// Which passes a plan runs, and in what order, on steps that add up numbers.
#include "rankfold/runtime/plan.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "../support/ranks.h"

namespace rankfold {
namespace {

struct Traits {
  bool keeps_data = false;
  bool shares_passes = true;
  bool takes_inputs_in_order = false;
};

// Gives out one number: its own, plus the sum of what all ranks have taken in.
class AddingStep final : public Step {
 public:
  AddingStep(Context& context, const std::string& label, std::uint64_t own, Traits traits,
             const std::vector<std::shared_ptr<AddingStep>>& sources)
      : Step(context, label), own_(own), traits_(traits), taken_(sources.size()), is_closed_(sources.size()) {
    for (const auto& source : sources)
      add_input({source, std::make_unique<Adder>(taken_[inputs().size()]), ""});
  }

  std::uint64_t total() const { return std::reduce(taken_.begin(), taken_.end(), own_); }
  bool is_ready() const { return std::ranges::count(is_closed_, false) == 0; }

  bool keeps_data() const override { return traits_.keeps_data; }
  bool shares_passes() const override { return traits_.shares_passes; }
  bool can_open(std::size_t input) const override {
    return !traits_.takes_inputs_in_order || input == 0 || is_closed_[input - 1];
  }
  void open(std::size_t input) override {
    EXPECT_TRUE(can_open(input) && !is_closed_[input]) << label();
    taken_[input] = 0;
  }
  void close(std::size_t input) override {
    taken_[input] = context().world.sum(taken_[input]);
    is_closed_[input] = true;
  }
  void produce(Outlet& outlet) override {
    EXPECT_TRUE(is_ready()) << label();
    const std::array items{total()};
    if (is_own(context().world, own_)) {
      outlet.begin_segment({}, 0);
      outlet.emit(std::span(items));
      outlet.end_segment();
    }
    if (!keeps_data()) is_closed_.assign(is_closed_.size(), false);
  }

 private:
  struct Adder final : Feeder {
    explicit Adder(std::uint64_t& into) : sum(into) {}
    void consume(const void* items, std::size_t /*count*/) override {
      sum += *static_cast<const std::uint64_t*>(items);
    }
    void end_segment() override {}
    std::uint64_t& sum;
  };

  std::uint64_t own_;
  Traits traits_;
  std::vector<std::uint64_t> taken_;
  std::vector<bool> is_closed_;
};

using Steps = std::vector<std::shared_ptr<AddingStep>>;
using Labels = std::vector<std::string>;

std::shared_ptr<AddingStep> make_step(const Plan& plan, const std::string& label, const Steps& sources = {},
                                      Traits traits = {}, std::uint64_t own = 1) {
  return std::make_shared<AddingStep>(plan.context(), label, own, traits, sources);
}

Labels passes_of(const std::function<void(Plan&)>& body) {
  Labels labels;
  on_ranks(kMiB, [&](Context& context) {
    context.settings.report = "unwritten.json";  // A plan keeps its stages only for a report.
    Plan plan(context);
    body(plan);
    for (const StageRecord& stage : plan.stages()) labels.push_back(stage.label);
  });
  return labels;
}

Labels passes_for_two_uses(Traits traits, bool is_together) {
  return passes_of([&](Plan& plan) {
    const auto middle = make_step(plan, "middle", {make_step(plan, "read")}, traits);
    const auto use = [&] {
      plan.run(make_step(plan, "a", {middle}));
      plan.run(make_step(plan, "b", {middle}));
    };
    is_together ? plan.together(use) : use();
  });
}

TEST(Plan, ComputesAStepAgainUnlessItKeepsItsData) {
  EXPECT_EQ(passes_for_two_uses({}, false),
            (Labels{"read → middle", "middle → a", "read → middle", "middle → b"}));
  EXPECT_EQ(passes_for_two_uses({.keeps_data = true}, false),
            (Labels{"read → middle", "middle → a", "middle → b"}));
}

TEST(Plan, SharesPassesWhereTheStepCan) {
  EXPECT_EQ(passes_for_two_uses({}, true), (Labels{"read → middle", "middle → a, b"}));
  EXPECT_EQ(passes_for_two_uses({.shares_passes = false}, true), passes_for_two_uses({}, false));
}

TEST(Plan, PutsOffTargetsUntilOneIsNeeded) {
  const Labels passes = passes_of([](Plan& plan) {
    const auto read = make_step(plan, "read");
    plan.together([&] {
      plan.together([&] { plan.run(make_step(plan, "a", {read})); });
      EXPECT_TRUE(plan.stages().empty());
      plan.run_now(make_step(plan, "b", {read}));
      plan.run(make_step(plan, "c", {read}));
    });
  });
  EXPECT_EQ(passes, (Labels{"read → a, b", "read → c"}));
}

// A step's total counts each path to it, so an input that is fed twice or never shows.
TEST(Plan, FeedsEveryInputOfARandomGraphOnce) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    passes_of([&](Plan& plan) {
      std::mt19937_64 random(seed);
      Steps steps;
      std::vector<std::uint64_t> totals;
      for (std::size_t index = 0; index < 8; ++index) {
        const std::uint64_t own = random() % 1000;
        std::uint64_t total = own;
        Steps sources;
        for (std::uint64_t left = index < 2 ? 0 : 1 + (random() % 2); left > 0; --left) {
          const std::size_t source = random() % std::min<std::size_t>(index, 5);
          sources.push_back(steps[source]);
          total += totals[source];
        }
        const Traits traits{random() % 3 == 0, random() % 3 != 0, random() % 2 == 0};
        steps.push_back(make_step(plan, std::to_string(index), sources, traits, own));
        totals.push_back(total);
      }
      plan.run(steps[5]);
      plan.together([&] {
        plan.run(steps[6]);
        plan.run(steps[7]);
      });
      for (std::size_t index = 5; index < steps.size(); ++index) {
        EXPECT_TRUE(steps[index]->is_ready()) << seed;
        EXPECT_EQ(steps[index]->total(), totals[index]) << seed;
      }
    });
  }
}

}  // namespace
}  // namespace rankfold

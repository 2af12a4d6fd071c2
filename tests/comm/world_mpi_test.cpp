// Collectives, messages, shared memory, and failing together.
#include <algorithm>
#include <numeric>

#include "../support/ranks.h"
#include "rankfold/comm/node.h"
#include "rankfold/comm/post.h"
#include "rankfold/comm/sequencer.h"

namespace rankfold {
namespace {

using Numbers = std::vector<std::uint64_t>;

Numbers drawn(std::size_t count, std::uint64_t seed) {
  Numbers numbers(count);
  std::ranges::generate(numbers, std::mt19937_64(seed));
  return numbers;
}

// Few numbers and many take different ways.
TEST(World, ReducesAsALoopDoes) {
  on_ranks(kMiB, [](Context& context) {
    using enum World::Op;
    World& world = context.world;
    for (const std::size_t count : {0U, 1U, 512U, 513U, 9000U}) {
      for (const World::Op op : {kSum, kMin, kMax, kOr}) {
        const auto apply = [op](std::uint64_t a, std::uint64_t b) {
          if (op == kSum || op == kOr) return op == kSum ? a + b : a | b;
          return op == kMin ? std::min(a, b) : std::max(a, b);
        };
        Numbers expected = drawn(count, 0);
        for (std::size_t rank = 1; rank < world.ranks(); ++rank)
          std::ranges::transform(expected, drawn(count, rank), expected.begin(), apply);
        Numbers own = drawn(count, static_cast<std::uint64_t>(world.rank()));
        world.all_reduce(own, op);
        EXPECT_TRUE(own == expected) << count;
      }
    }
    const Numbers terms = drawn(world.ranks(), 1);
    EXPECT_EQ(world.sum_before(terms[static_cast<std::size_t>(world.rank())]),
              std::reduce(terms.begin(), terms.begin() + world.rank()));
  });
}

TEST(World, GathersAndBroadcastsUnequalSizes) {
  on_ranks(kMiB, [](Context& context) {
    World& world = context.world;
    for (const std::size_t most : {1U, 100U, 6000U, 200000U}) {
      std::vector<std::string> all;
      for (const std::uint64_t number : drawn(world.ranks(), most))
        all.emplace_back(number % most, static_cast<char>(number >> 56));
      std::string own = all[static_cast<std::size_t>(world.rank())];
      EXPECT_TRUE(world.all_gather(own) == all);
      EXPECT_TRUE(world.gather(own) == (world.is_root() ? all : std::vector<std::string>()));
      world.broadcast(own, world.size() - 1);
      EXPECT_TRUE(own == all.back());
    }
  });
}

std::optional<Error> failure_of(const std::function<void(Context&)>& body) {
  try {
    on_ranks(kMiB, body);
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

TEST(World, FailsEverywhereWhateverTheOthersWaitFor) {
  const std::vector<std::function<void(World&, Channel&, PagePool&)>> waits{
      [](World& world, Channel&, PagePool&) { world.sum(1); },
      [](World& world, Channel&, PagePool&) { world.wait_until([] { return false; }); },
      [](World&, Channel& channel, PagePool&) { channel.close(); },
      [](World& world, Channel& channel, PagePool& pool) {
        for (;;) channel.send(world.size() - 1, pool.copy_of(std::string(pool.page_room(), 'x')));
      },
      [](World&, Channel&, PagePool&) {}};
  for (const auto& wait : waits) {
    const Error error = failure_of([&](Context& context) {
                          World& world = context.world;
                          Channel channel(world, context.pool, [](int /*sender*/, Page /*page*/) {});
                          if (world.rank() == world.size() - 1) throw UsageError("the last rank's");
                          wait(world, channel, context.pool);
                        }).value_or(Error("none"));
    EXPECT_STREQ(error.what(), "the last rank's");
    EXPECT_EQ(error.code(), ExitCode::kUsage);
  }
}

TEST(World, ReportsTheErrorThatIsEarliestInTheInput) {
  const Error error = failure_of([](Context& context) {
                        const auto position =
                            static_cast<std::uint64_t>(context.world.size() - context.world.rank());
                        throw Error(std::to_string(position), ExitCode::kFailed, position);
                      }).value_or(Error("none"));
  EXPECT_STREQ(error.what(), "1");
}

TEST(Post, DeliversEachSendersRecordsInOrder) {
  for (const std::uint64_t memory : {64 * kKiB, 64 * kMiB}) {
    on_ranks(memory, [](Context& context) {
      constexpr std::size_t kCount = 30000;
      World& world = context.world;
      std::vector<Numbers> received(world.ranks());
      Post<std::uint64_t> post(world, context.pool, [&](int sender, std::span<const std::uint64_t> numbers) {
        std::ranges::copy(numbers, std::back_inserter(received[static_cast<std::size_t>(sender)]));
      });
      for (const std::uint64_t number : drawn(kCount, static_cast<std::uint64_t>(world.rank())))
        post.send(static_cast<int>(number % world.ranks()), number);
      post.deliver();
      for (std::size_t sender = 0; sender < world.ranks(); ++sender) {
        Numbers expected = drawn(kCount, sender);
        std::erase_if(expected, [&](std::uint64_t number) { return !is_own(world, number); });
        EXPECT_TRUE(received[sender] == expected) << sender;
      }
    });
  }
}

TEST(Channel, CarriesPagesOfAnySize) {
  on_ranks(kMiB, [](Context& context) {
    World& world = context.world;
    const std::size_t room = context.pool.page_room();
    std::vector<std::string> pages;
    for (const std::size_t size : {1UL, room - 1, 300 * kKiB, room, room + 1, 2UL})
      pages.emplace_back(size, static_cast<char>(size));
    std::vector<std::string> received;
    Channel channel(world, context.pool, [&](int sender, Page page) {
      EXPECT_EQ((sender + 1) % world.size(), world.rank());
      received.emplace_back(page.bytes());
    });
    for (const std::string& page : pages)
      channel.send((world.rank() + 1) % world.size(), context.pool.copy_of(page));
    channel.close();
    EXPECT_TRUE(received == pages);
  });
}

TEST(Sequencer, GivesEachSegmentTheSumBeforeIt) {
  on_ranks(kMiB, [](Context& context) {
    World& world = context.world;
    const Numbers values = drawn(300, 2);
    Sequencer<std::uint64_t, std::uint64_t> sequencer(world, context.pool, 0, 5, add_counts);
    // The last comes first, so that the root has to hold them all.
    for (std::uint64_t index = values.size(); index-- > 0;) {
      if (is_own(world, values[index])) sequencer.submit({{index}, {index + 1}}, values[index]);
    }
    std::uint64_t before = 5;
    for (std::uint64_t index = 0; index < values.size(); before += values[index++]) {
      if (!is_own(world, values[index])) continue;
      EXPECT_EQ(sequencer.take({{index}, {index + 1}}), before);
    }
    sequencer.close();
    EXPECT_TRUE(!world.is_root() || sequencer.total() == before);
  });
}

TEST(Node, SharesMemoryAmongItsOwnRanksAlone) {
  for (const std::size_t most_ranks : {0U, 1U, 2U}) {
    on_ranks(kMiB, [&](Context& context) {
      World& world = context.world;
      const Node node(world, [](std::size_t /*ranks*/) { return kKiB; }, most_ranks);
      EXPECT_LE(node.members().size(), most_ranks == 0 ? world.ranks() : most_ranks);
      EXPECT_EQ(node.members()[node.place()], world.rank());
      SharedMemory shared(node, context.memory, world.ranks() * sizeof(int));
      shared.as<int>()[static_cast<std::size_t>(world.rank())] = world.rank() + 1;
      shared.publish();
      for (int rank = 0; rank < world.size(); ++rank)
        EXPECT_EQ(shared.as<int>()[static_cast<std::size_t>(rank)], node.holds(rank) ? rank + 1 : 0);
      shared.release();
    });
  }
}

}  // namespace
}  // namespace rankfold

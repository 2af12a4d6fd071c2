// Checks the world and its channels on any number of ranks. `comm_cases NAME` fails if that case does.
#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/comm/world.h"

namespace {

using namespace rankfold;

void require(bool holds, const std::string& what) {
  if (!holds) throw Error("not so: " + what);
}

void extremes(World& world, PagePool& /*pool*/) {
  require(world.min(world.is_root() ? 7 : World::kNowhere) == 7, "the least is the small number");
  require(world.max(world.is_root() ? 7 : World::kNowhere) == World::kNowhere,
          "the greatest has its top bit set");
}

// Few bytes and many take different ways, and the last rank's alone may be many.
void collectives(World& world, PagePool& /*pool*/) {
  const auto rank = static_cast<std::uint64_t>(world.rank());
  const std::uint64_t ranks = world.ranks();
  require(world.sum_before(rank + 1) == rank * (rank + 1) / 2, "the sum before");
  for (const std::size_t size : {0U, 1U, 512U, 513U, 4096U, 4097U, 100000U}) {
    const auto reduces_to = [&](World::Op op, std::uint64_t expected) {
      std::vector<std::uint64_t> values(size, 3UL << rank);
      world.all_reduce(values, op);
      return values == std::vector(size, expected);
    };
    require(reduces_to(World::Op::kSum, (3UL << ranks) - 3), "the sum");
    require(reduces_to(World::Op::kOr, (2UL << ranks) - 1), "the union");
    require(reduces_to(World::Op::kMin, 3), "the least");
    require(reduces_to(World::Op::kMax, 3UL << (ranks - 1)), "the greatest");

    std::vector<std::string> all(ranks, "few");
    all.back().assign(size, 'x');
    require(world.all_gather(all[rank]) == all, "all gather");
    require(world.gather(all[rank]) == (world.is_root() ? all : std::vector<std::string>()),
            "the root gathers");
    std::string bytes = all[rank];
    world.broadcast(bytes, world.size() - 1);
    require(bytes == all.back(), "the broadcast");
  }
}

// Each rank's notes on the second channel reach the root before it has that channel, and before the note on
// the first that it waits for.
void early_notes(World& world, PagePool& pool) {
  constexpr std::uint64_t kNotes = 1000;
  std::size_t finished = 0;
  Channel first(world, pool, [&](int /*sender*/, Page /*note*/) { ++finished; });
  if (world.is_root()) world.wait_until([&] { return finished == world.ranks() - 1; });

  std::vector<std::uint64_t> next(world.ranks());
  std::uint64_t handled = 0;
  Channel second(world, pool, [&](int sender, Page note) {
    require(load<std::uint64_t>(note.data()) == next[static_cast<std::size_t>(sender)]++,
            "notes keep their order");
    ++handled;
  });
  if (world.is_root()) {
    world.wait_until([&] { return handled > 0; });
    require(handled == kNotes * finished, "one poll handles all the notes that wait");
  } else {
    for (std::uint64_t note = 0; note < kNotes; ++note) second.send_note(0, note);
    first.send_note(0, true);
  }
  first.close();
  second.close();
}

// The others wait in a collective, for a second.
void late_root(World& world, PagePool& /*pool*/) {
  if (world.is_root()) std::this_thread::sleep_for(std::chrono::seconds(1));
  require(world.sum(1) == world.ranks(), "every rank is counted");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(World&, PagePool&)>> cases{{"extremes", extremes},
                                                                            {"collectives", collectives},
                                                                            {"early_notes", early_notes},
                                                                            {"late_root", late_root}};
  MPI_Init(&argc, &argv);
  int code = 0;
  try {
    Memory memory(64 * kMiB);
    PagePool pool(memory, ".", 1);
    World world(MPI_COMM_WORLD);
    world.run([&] { cases.at(argv[1])(world, pool); });
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    code = 1;
  }
  MPI_Finalize();
  return code;
}

// The sizes of runs, in a simulation of ranks that needs no MPI.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <queue>
#include <random>
#include <set>

#include "rankfold/base/bytes.h"
#include "rankfold/io/input/run_sizer.h"
#include "rankfold/io/input/splits.h"

namespace rankfold {
namespace {

struct Outcome {
  std::uint64_t runs = 0;
  double slowdown = 0;  // Against ranks that all finish at once.
  double files_a_rank = 0;
};

Outcome simulate(const std::vector<double>& speeds, std::size_t files, std::uint64_t file_size) {
  Memory memory(kGiB);
  const Splits splits(memory, files, [&](std::size_t) {
    return Splits::File{Splits::Kind::kSeekable, file_size, kMiB, file_size};
  });
  const std::uint64_t total = splits.cost_before(splits.count());
  RunSizer sizer(speeds.size(), total, {});
  using Request = std::pair<double, std::size_t>;
  std::priority_queue<Request, std::vector<Request>, std::greater<>> requests;
  for (std::size_t rank = 0; rank < speeds.size(); ++rank) requests.emplace(0, rank);
  std::set<std::pair<std::size_t, std::size_t>> opened;
  Outcome outcome;
  double end = 0;
  for (Run run; run.end < splits.count(); ++outcome.runs) {
    const auto [time, rank] = requests.top();
    requests.pop();
    const std::uint64_t left = splits.cost_of({run.end, splits.count()});
    run = splits.run_from(run.end, sizer.next(rank, {time * speeds[rank], time}, left));
    for (std::size_t file = splits[run.first].file; file <= splits[run.end - 1].file; ++file)
      opened.emplace(rank, file);
    const double done = time + (static_cast<double>(splits.cost_of(run)) / speeds[rank]);
    requests.emplace(done, rank);
    end = std::max(end, done);
  }
  outcome.slowdown = end * std::accumulate(speeds.begin(), speeds.end(), 0.0) / static_cast<double>(total);
  outcome.files_a_rank = static_cast<double>(opened.size()) / static_cast<double>(speeds.size());
  return outcome;
}

TEST(HandOut, ThousandsOfRanksAskAFewDozenTimesEach) {
  const Outcome outcome = simulate(std::vector(8192, 1e9), 1, 10'000 * kGiB);
  EXPECT_LT(outcome.runs, 8192U * 20);
  EXPECT_LT(outcome.slowdown, 1.01);
}

TEST(HandOut, RanksStayInFewFilesWhateverTheirSize) {
  for (const std::uint64_t size : {4 * kMiB, 100 * kMiB, 50 * kGiB})
    EXPECT_LE(simulate(std::vector(16, 1e9), 64, size).files_a_rank, 12) << size;
}

TEST(HandOut, SlowRanksAreEvenedOut) {
  for (const std::size_t ranks : {2U, 7U, 64U}) {
    for (const double slower : {2, 4, 30}) {
      std::vector speeds(ranks, 1e9);
      speeds[1] /= slower;
      EXPECT_LT(simulate(speeds, 3, ranks * kGiB).slowdown, 1.05) << ranks << " ranks, " << slower;
    }
  }
}

TEST(Splits, RunsCoverEveryFileOnceAndAPipeIsAlone) {
  std::mt19937_64 random(1);  // NOLINT(cert-*): the same cases every time.
  Memory memory(kGiB);
  for (int round = 0; round < 200; ++round) {
    std::vector<Splits::File> files(1 + (random() % 9));
    for (Splits::File& file : files) {
      const auto kind = static_cast<Splits::Kind>(random() % 3);
      const std::uint64_t size = random() % 3 == 0 ? 0 : random() % 100'000;
      file = {kind, size, kind == Splits::Kind::kSeekable ? 1000 : size, size};
    }
    const Splits splits(memory, files.size(), [&](std::size_t file) { return files[file]; });
    std::vector<std::uint64_t> covered(files.size());
    for (rankfold::Run run; run.end < splits.count();) {
      run = splits.run_from(run.end, random() % 200'000);
      for (std::uint64_t number = run.first; number < run.end; ++number) {
        const Split split = splits[number];
        ASSERT_EQ(std::exchange(covered[split.file], split.end), split.begin);
        ASSERT_TRUE(files[split.file].kind != Splits::Kind::kPipe || run.size() == 1);
      }
    }
    for (std::size_t file = 0; file < files.size(); ++file) ASSERT_EQ(covered[file], files[file].size);
  }
}

}  // namespace
}  // namespace rankfold

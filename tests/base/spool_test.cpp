// The budget, and the spools that spill to keep it.
#include <gtest/gtest.h>

#include <deque>
#include <numeric>
#include <random>

#include "rankfold/base/error.h"
#include "rankfold/base/pages.h"

namespace rankfold {
namespace {

std::string random_bytes(std::mt19937_64& random, std::size_t size) {
  std::string bytes(size, static_cast<char>(random()));
  for (std::size_t at = 0; at < size; at += 61) bytes[at] = static_cast<char>(random());
  return bytes;
}

void push_pages(PagePool& pool, Spool& spool, std::size_t bytes) {
  while (spool.bytes() < bytes) spool.push(pool.copy_of(std::string(pool.page_room(), 'x')));
}

TEST(Budget, CountsWhatItsLeasesHold) {
  Memory memory(kMiB);
  std::mt19937_64 random(1);
  {
    std::vector<Lease> leases;
    std::vector<std::size_t> sizes(8);
    for (std::size_t i = 0; i < sizes.size(); ++i) leases.emplace_back(memory);
    for (int step = 0; step < 2000; ++step) {
      const std::size_t i = random() % sizes.size();
      sizes[i] = random() % (200 * kKiB);
      if (random() % 2 == 0) {
        leases[i].resize(sizes[i]);
      } else {
        leases[i] = Lease(memory, sizes[i]);
      }
      const std::size_t held = std::reduce(sizes.begin(), sizes.end());
      ASSERT_EQ(memory.used(), held);
      ASSERT_EQ(memory.available(), 768 * kKiB - std::min(held, 768 * kKiB));
    }
  }
  EXPECT_EQ(memory.used(), 0U);
}

TEST(Budget, ABufferIsZeroedAndKeepsItsBytes) {
  Memory memory(64 * kMiB);
  std::mt19937_64 random(2);
  const std::string bytes = random_bytes(random, 1000);
  Buffer buffer(memory, bytes.size());
  bytes.copy(buffer.data(), bytes.size());
  buffer.reserve(5 * kMiB);
  EXPECT_TRUE(std::string_view(buffer.data(), 5 * kMiB) ==
              bytes + std::string(5 * kMiB - bytes.size(), '\0'));
  EXPECT_EQ(memory.used(), buffer.size());
  buffer.resize(0);
  EXPECT_EQ(memory.used(), 0U);
}

TEST(Budget, ARefusalNamesABudgetThatDoes) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const Memory small(kMiB);
    const std::size_t bytes = small.largest_whole() + 1 + (random() % (trial % 2 == 0 ? kGiB : 10));
    std::string message;
    try {
      small.require(bytes, "it");
    } catch (const Error& error) {
      message = error.what();
    }
    const std::size_t at = message.find("--memory ");
    ASSERT_NE(at, std::string::npos);
    EXPECT_NO_THROW(Memory(std::stoul(message.substr(at + 9)) * kMiB).require(bytes, "it"));
  }
}

TEST(Spools, AreQueuesThatKeepTheBudget) {
  for (const std::size_t limit : {64 * kKiB, 256 * kKiB, kGiB}) {
    Memory memory(limit);
    {
      PagePool pool(memory, testing::TempDir(), 1);
      std::deque<Spool> spools;
      std::vector<std::deque<std::string>> queues(3);
      for (std::size_t i = 0; i < queues.size(); ++i)
        spools.emplace_back(pool, i == 0 ? Spool::Spills::kFirst : Spool::Spills::kBySize);
      std::mt19937_64 random(limit);
      for (int step = 0; step < 5000; ++step) {
        const std::size_t i = random() % queues.size();
        Spool& spool = spools[i];
        std::deque<std::string>& queue = queues[i];
        const std::uint64_t draw = random() % 1000;
        if (draw < 600 || queue.empty()) {
          const std::size_t most = pool.page_room() * (draw % 10 == 0 ? 3 : 1);
          spool.push(pool.copy_of(queue.emplace_back(random_bytes(random, 1 + (random() % most)))));
        } else if (draw < 850) {
          ASSERT_TRUE(spool.pop().bytes() == queue.front());
          queue.pop_front();
        } else if (draw < 999) {
          const std::size_t index = random() % queue.size();
          ASSERT_EQ(spool.size_of(index), queue[index].size());
          ASSERT_TRUE(spool.read(index).bytes() == queue[index]);
        } else {
          spool.clear();
          queue.clear();
        }
        std::uint64_t bytes = 0;
        for (const std::string& page : queue) bytes += page.size();
        ASSERT_EQ(spool.bytes(), bytes);
        ASSERT_EQ(spool.page_count(), queue.size());
        ASSERT_LE(memory.used(), limit + (4 * pool.page_size()));
      }
      EXPECT_EQ(pool.spilled_bytes() > 0, limit < kGiB);
    }
    EXPECT_EQ(memory.used(), 0U);
  }
}

TEST(Spools, MakeRoomForALease) {
  Memory memory(4 * kMiB);
  PagePool pool(memory, testing::TempDir(), 1);
  Spool spool(pool);
  push_pages(pool, spool, 3 * kMiB);
  EXPECT_EQ(pool.spilled_bytes(), 0U);
  EXPECT_EQ(memory.available(), 3 * kMiB);
  const Lease lease(memory, 3 * kMiB);
  EXPECT_GE(pool.spilled_bytes(), 2 * kMiB);
  EXPECT_LE(memory.used(), memory.limit());
}

TEST(Spools, SayWhereTheyCannotSpill) {
  Memory memory(64 * kKiB);
  PagePool pool(memory, testing::TempDir() + "/rankfold-no-such-folder", 1);
  Spool spool(pool);
  try {
    push_pages(pool, spool, kMiB);
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("rankfold-no-such-folder"), std::string::npos);
  }
}

}  // namespace
}  // namespace rankfold

#include "rankfold/runtime/checkpoint/checkpoint_lock.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace rankfold {
namespace {

TEST(CheckpointLock, IsTakenFromASilentHostWhateverItsClockSaid) {
  const std::string checkpoint = testing::TempDir() + "lock_test_" + std::to_string(getpid()) + ".h5";
  const std::string path = checkpoint + ".lock";
  for (const std::chrono::hours skew : {std::chrono::hours(-24), std::chrono::hours(24)}) {
    std::ofstream(path) << "node7 123 0 456 another-boot/1\n";
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + skew);
    EXPECT_TRUE(CheckpointLock(checkpoint, std::chrono::milliseconds(50)).is_held());
    EXPECT_FALSE(std::filesystem::exists(path));
  }
}

}  // namespace
}  // namespace rankfold

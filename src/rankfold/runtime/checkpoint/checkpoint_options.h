// What a user says about checkpoints.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold {

// A time, or a number of steps.
struct CheckpointInterval {
  double seconds = 300;
  std::uint64_t steps = 0;  // Used instead, unless it is 0.

  // Reads "30s", "5m", "2h" or "10". Throws UsageError.
  static CheckpointInterval parse(std::string_view text);
};

struct CheckpointOptions {
  std::string path;  // Empty for no checkpoint.
  bool keep = false;
  CheckpointInterval every;
};

}  // namespace rankfold

// What a checkpoint belongs to: a job, the options that change its result, and the bytes of its input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"

namespace rankfold {

struct JobIdentity {
  std::string job;
  std::vector<std::string> options;  // As a user would write them: "--damping 0.85".
  std::vector<std::string> files;    // All that the job reads.
};

// All functions are collective.
class InputFingerprint {
 public:
  // Throws UsageError if an input is not a file that can be read again.
  InputFingerprint(World& world, Memory& memory, std::vector<std::string> files);

  // Of the names, sizes, inodes and change times. While these stay, so do the contents.
  std::uint64_t stamps() const { return stamps_; }
  // Of the names and the bytes. The first call reads them all, unless the result has been given.
  std::uint64_t contents();
  void assume_contents(std::uint64_t contents) { contents_ = contents_.value_or(contents); }

 private:
  World& world_;
  Memory& memory_;
  std::vector<std::string> files_;
  std::vector<std::uint64_t> sizes_;
  Lease lease_;
  std::uint64_t stamps_ = 0;
  std::optional<std::uint64_t> contents_;
};

}  // namespace rankfold

// Looks at many paths at once, on all the ranks, and checks that all the hosts see the same.
//
// A shared file system answers one stat in about a millisecond, but many at a time. So the root decides what
// to look at, and the ranks share the looking.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rankfold/comm/world.h"

namespace rankfold {

struct Spot {
  std::string path;
  std::uint32_t depth = 0;  // How many of the folders above it are being listed too.
};

// What is at a spot.
struct Look {
  enum class Kind : std::uint8_t {
    kFile,
    kFolder,
    kLoop,     // A link back to a folder above it.
    kSpecial,  // A pipe, a device, or one of the root's descriptors.
    kFailed,
  };

  Kind kind = Kind::kFailed;
  int rank = 0;               // Who looked.
  std::int64_t modified = 0;  // In nanoseconds.
  std::uint64_t content = 0;  // A file's size, or a hash of a folder's names.
  // A folder's names in order, without the hidden ones; or the message of a failure.
  std::vector<std::string> texts;
};

// Collective. Runs `lead` on the root, while the other ranks help with what it passes to `look_at`. Only the
// root finds that a spot is special, or has failed.
using LookAt = std::function<std::vector<Look>(const std::vector<Spot>& spots)>;
void survey(World& world, const std::function<void(const LookAt& look_at)>& lead);

// In the order of their bytes.
std::vector<std::string> glob_matches(const std::string& pattern);

// What one rank found under a named file, a folder or a glob, for the other hosts to compare.
struct Sighting {
  static Sighting of_glob(const std::string& pattern, const std::vector<std::string>& matches);
  static Sighting of(const std::string& path, const Look& look) {
    return {path, false, look.rank, look.modified, look.content};
  }

  std::string path;
  bool is_glob;
  int rank;
  std::int64_t modified;
  std::uint64_t content;
};

// Collective. Throws if a host does not see one of the root's `sightings`. Files that only one host has would
// otherwise be left out without a word.
void compare_hosts(World& world, const std::vector<Sighting>& sightings);

}  // namespace rankfold

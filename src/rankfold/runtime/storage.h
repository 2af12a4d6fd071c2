// What kind of file system a folder is on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold {

struct Storage {
  enum class Kind : std::uint8_t {
    kDisk,     // Also what cannot be told.
    kShared,   // Reached over the network.
    kOverlay,  // On a disk in a container, but usually in memory on a node that boots from an image.
    kMemory,
  };

  Kind kind = Kind::kDisk;
  std::string_view name;  // As "Lustre". Empty for a disk.
  std::uint64_t used_bytes = 0;
};

Storage storage_of(const std::string& folder);

}  // namespace rankfold

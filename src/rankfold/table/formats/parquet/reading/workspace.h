// What the readers of one file's columns share.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/file.h"
#include "rankfold/base/memory.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/formats/parquet/pages/codecs.h"
#include "rankfold/table/formats/parquet/pages/damage.h"

namespace rankfold::parquet::reading {

// Of one leaf, at once.
inline constexpr std::size_t kMostEntries = 256;

// Holds what is decoded of a leaf until it has become cells.
struct Scratch {
  std::array<std::uint32_t, kMostEntries> definitions;
  std::array<std::uint32_t, kMostEntries> repetitions;
  std::array<std::uint32_t, kMostEntries> numbers;
  std::array<std::string_view, kMostEntries> strings;
};

class Workspace {
 public:
  Workspace(const File& source, std::uint64_t end, Memory& budget, std::size_t leaves)
      : file(source),
        pages_end(end),
        memory(budget),
        share(std::min(2 * kMiB / std::max<std::size_t>(leaves, 1), 256 * kKiB)),
        stored(budget) {}

  // Pages and dictionaries can neither spill nor be divided, so all their buffers together are held to
  // Memory::largest_whole(). Both keep the contents, and throw Shortage.
  void grow(Buffer& buffer, std::size_t bytes) {
    if (bytes >= buffer.size()) resize(buffer, bytes + (bytes / 8) + 1);
  }
  // Also gives back what is not needed, if memory is short.
  void fit(Buffer& buffer, std::size_t bytes) {
    if (bytes >= buffer.size() || (bytes < buffer.size() / 2 && held_ > memory.largest_whole() / 2))
      resize(buffer, bytes + 1);
  }

  // How many values of this size a leaf may decode at once.
  std::size_t count_within_share(std::size_t bytes) const {
    return std::clamp<std::size_t>(share / std::max<std::size_t>(bytes, 1), 1, kMostEntries);
  }

  const File& file;
  std::uint64_t pages_end;
  Memory& memory;
  std::size_t share;  // The bytes of values that a leaf may decode at once.
  Buffer stored;      // A page before it is decompressed.
  Codecs codecs;
  Scratch scratch{};
  RowBatch room;  // For cells that are copied at once.

 private:
  void resize(Buffer& buffer, std::size_t bytes) {
    const std::size_t held = held_ - buffer.size() + bytes;
    if (held > memory.largest_whole()) throw Shortage(held);
    held_ = held;
    buffer.resize(bytes);
  }

  std::size_t held_ = 0;
};

}  // namespace rankfold::parquet::reading

// The pages of a *chunk*, which holds one leaf's entries for one row group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/table/formats/parquet/reading/workspace.h"

namespace rankfold::parquet::reading {

struct ChunkPlace {
  std::uint64_t offset = 0;
  std::uint64_t entries = 0;
  std::uint64_t plain_size = 0;
  std::int32_t codec = 0;
};

struct PageFacts {
  enum class Kind : std::uint8_t { kDictionary, kData, kDataV2, kOther };

  Kind kind = Kind::kOther;
  std::uint64_t offset = 0;  // Behind its header.
  std::size_t stored_size = 0;
  std::size_t plain_size = 0;
  std::optional<std::uint32_t> checksum{};
  std::size_t entries = 0;
  std::int32_t encoding = 0;
  // In version 1.
  std::int32_t repetition_encoding = 0;
  std::int32_t definition_encoding = 0;
  // In version 2, whose levels are never compressed.
  std::size_t repetition_bytes = 0;
  std::size_t definition_bytes = 0;
  bool is_compressed = true;
};

// All functions throw Damage.
class PageReader {
 public:
  PageReader(Workspace& space, const ChunkPlace& chunk) : space_(&space), chunk_(chunk) {}

  // Whether there are entries beyond the pages so far.
  bool has_more() const { return chunk_.entries > 0; }
  // Reads only a header.
  PageFacts next();
  // Checks the page's checksum, if it has one, and returns its plain bytes, which lie in `buffer`.
  std::string_view load(const PageFacts& page, Buffer& buffer) const;

 private:
  Workspace* space_;
  ChunkPlace chunk_;  // What is left of it.
};

}  // namespace rankfold::parquet::reading

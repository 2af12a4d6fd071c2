// What a file's footer says. Only an outline of the row groups is kept, since a large file's footer would
// take many times its own size once parsed.
#pragma once

#include <cstdint>
#include <vector>

#include "rankfold/base/file.h"
#include "rankfold/base/memory.h"
#include "rankfold/table/formats/parquet/reading/fields.h"

namespace rankfold::parquet {
class RowGroup;
}

namespace rankfold::parquet::reading {

struct FileFacts {
  struct Place {
    std::uint64_t offset;
    std::size_t size;
  };

  // Throws Damage, or Error for a file that is encrypted or is not Parquet.
  FileFacts(const File& file, Memory& memory);

  // Throws Damage unless it has a chunk for each leaf.
  void read_group(const File& file, std::size_t number, RowGroup& group) const;

  Fields fields;
  std::vector<bool> is_ordered_by_type;  // For each leaf, or for none: what its statistics go by.
  // For each group that has rows.
  std::vector<std::uint64_t> group_ends;
  std::vector<Place> group_places;
  std::uint64_t plain_size = 0;  // Of all pages.
  std::uint64_t pages_end = 0;
  Lease lease;
};

}  // namespace rankfold::parquet::reading

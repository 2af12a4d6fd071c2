// Cuts a table into shards or into groups of rows, at places that do not depend on the ranks.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/row_format.h"
#include "rankfold/io/output/stretches.h"

namespace rankfold {

struct ShardSize {
  enum class Unit : std::uint8_t { kBytes, kRows };

  Unit unit = Unit::kBytes;
  std::uint64_t count = 256 * kMiB;
};

// The rows' bytes, or the rows, are numbered from 0 through the whole table. A row begins a new shard if it
// has a number that is a multiple of the size. So a rank can tell the cuts from what comes before it alone.
class ShardCutter final : public FileDestination {
 public:
  enum class Makes : std::uint8_t { kFiles, kGroups };

  // Collective.
  ShardCutter(World& world, PagePool& pool, RowFormat format, ShardSize size,
              std::unique_ptr<FileDestination> files, Makes makes = Makes::kFiles);

  void append(Page page) override;
  // Passes on the cut of an earlier cutter.
  void begin_file() override;
  void end_segments(SegmentRange range) override { stretches_.end_stretch(range); }
  void commit() override;
  void replay(Destination& next, const std::function<Page(Page)>& change) override;

 private:
  using Placed = Stretches<std::uint64_t, std::uint64_t>::Placed;

  std::uint64_t length_of(std::string_view rows) const;
  bool has_cut(std::uint64_t first, std::uint64_t length) const;
  void pass_on(const Placed& stretch);
  void cut(std::string_view rows, std::uint64_t first, bool begins_file);

  PagePool& pool_;
  RowFormat format_;
  ShardSize size_;
  Makes makes_;
  std::unique_ptr<FileDestination> files_;
  Spool pages_;
  std::deque<std::uint64_t> lengths_;  // Of the pages that wait, or 0 where a file begins.
  Stretches<std::uint64_t, std::uint64_t> stretches_;
};

}  // namespace rankfold

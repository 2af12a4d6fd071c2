// Writes one table from all ranks, in the format that its path's ending names.
#pragma once

#include <cstdint>
#include <memory>

#include "rankfold/io/output/segment_joiner.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold {

class TableWriter {
 public:
  // Collective.
  TableWriter(World& world, PagePool& pool, TableOutput output);

  RowWriter& rows() { return rows_; }
  // Whether the rows go to standard output, a device or a pipe, and so are all held until commit().
  bool is_direct() const { return output_.is_direct; }
  // Otherwise, most formats hold rows only until the sizes of earlier segments are known.
  bool waits_for_earlier_segments() const {
    return !is_direct() && destination_->waits_for_earlier_segments();
  }
  // Rows go between the two. Every segment is on exactly one rank.
  void begin_segment(Segment segment) { joiner_.begin_segment(segment); }
  void end_segment(Segment segment) { joiner_.end_segment(segment); }

  // If set, sees the rows as they are handed on, while they have the format of rows().
  std::function<void(std::string_view)> on_rows;

  // Collective. Returns the number of rows.
  std::uint64_t commit();

 private:
  World& world_;
  PagePool& pool_;
  TableOutput output_;
  const TableSink& sink_;
  SegmentJoiner joiner_;
  RowWriter rows_;
  RowFormat first_format_;
  std::unique_ptr<Destination> destination_;
};

}  // namespace rankfold

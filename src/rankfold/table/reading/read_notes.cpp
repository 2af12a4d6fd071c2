#include "rankfold/table/reading/read_notes.h"

#include <fmt/core.h>

#include <utility>

#include "rankfold/runtime/report/progress.h"

namespace rankfold {

void ReadNotes::add(const Block& block, const TableLayout& layout, RowBatch& batch) {
  if (layout.header_line != 0 && block.segment.index == 0) header_line_ = layout.header_line;
  passed_over_.add(std::exchange(batch.passed_over, {}));
}

void ReadNotes::report(World& world, const Inputs& inputs, Progress& progress) const {
  const std::uint64_t header_line = world.max(header_line_);
  if (header_line == 0) return;
  progress.note(fmt::format("took line {} of {} for the header, and what is above for titles", header_line,
                            inputs.files().front().name()));
}

}  // namespace rankfold

// The step that writes a dataset as a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/io/table_writer.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

class WriteStep final : public Step {
 public:
  // Collective. Fails at once if the table cannot be written there.
  WriteStep(Context& context, std::string path, std::vector<std::string> columns);

  RowWriter& rows() { return writer_->rows(); }

  void end_segment(std::size_t /*input*/, Segment segment) override { writer_->end_segment(segment); }
  void close(std::size_t input) override;

 private:
  std::string path_;
  std::optional<TableWriter> writer_;
};

}  // namespace rankfold

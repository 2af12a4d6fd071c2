// The step that writes a dataset as a table.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/io/output/row_writer.h"
#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

class TableWriter;
struct Column;

class WriteStep final : public Step, public Savable {
 public:
  // Collective. Fails at once if the table cannot be written there. `schema` is that of the columns, if it is
  // known.
  WriteStep(Context& context, std::string path, std::vector<std::string> columns,
            const std::vector<Column>* schema = nullptr);
  ~WriteStep() override;

  // Null under --plan.
  RowWriter* rows() const { return rows_; }

  bool waits_for_earlier_segments() const override;
  void begin_segment(std::size_t input, Segment segment) override;
  void end_segment(std::size_t input, Segment segment) override;
  void close(std::size_t input) override;

  // It saves rows as they are formatted, so a resumed job may write them to another path of the same format.
  SavedForm saved_form() const override { return SavedForm::kSegments; }
  std::string saved_as(const std::string& label) const override;
  void set_journal(std::size_t input, Journal* journal) override;
  void restore(std::size_t input, const Record& record) override;

 private:
  std::string path_;
  std::unique_ptr<TableWriter> writer_;
  RowWriter* rows_ = nullptr;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold

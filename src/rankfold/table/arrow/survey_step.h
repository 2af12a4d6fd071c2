// The step that takes in a table on its way to Arrow. The types are known only after the last row, so the
// rows wait on the rank that read them, as the blocks of Parquet's writer.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/table/arrow/batch_builder.h"
#include "rankfold/table/arrow/segment_store.h"
#include "rankfold/table/schema.h"

namespace rankfold::arrow {

class SurveyStep : public Step, public Savable {
 public:
  SurveyStep(Context& context, std::string label, const Schema& schema);

  RowWriter& rows() { return rows_; }

  bool keeps_data() const override { return true; }
  void begin_segment(std::size_t input, Segment segment) override;
  void end_segment(std::size_t input, Segment segment) override;

  SavedForm saved_form() const override { return SavedForm::kSegments; }
  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void restore(std::size_t input, const Record& record) override;

  // Collective, once all rows are in. The builder takes the blocks of any rank.
  std::unique_ptr<BatchBuilder> settle_types();
  SegmentStore& blocks() { return blocks_; }
  // About what this rank's rows take as arrays.
  std::uint64_t array_bytes() const { return array_bytes_; }

  // Calls f(block) for those of a piece.
  template <class F>
  static void for_each_block(std::string_view piece, F f) {
    while (!piece.empty()) {
      const std::string_view block = piece.substr(sizeof(std::uint64_t), load<std::uint64_t>(piece.data()));
      piece.remove_prefix(sizeof(std::uint64_t) + block.size());
      f(block);
    }
  }

 private:
  void take(std::string_view rows);

  parquet::writing::TableColumns columns_;
  SegmentStore blocks_;
  RowWriter rows_;
  Journal* journal_ = nullptr;
  std::uint64_t array_bytes_ = 0;
};

}  // namespace rankfold::arrow

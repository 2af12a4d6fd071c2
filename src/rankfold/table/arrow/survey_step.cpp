#include "rankfold/table/arrow/survey_step.h"

#include "rankfold/runtime/checkpoint/journal.h"

namespace rankfold::arrow {

SurveyStep::SurveyStep(Context& context, std::string label, const Schema& schema)
    : Step(context, std::move(label)),
      columns_(context.world, context.memory, {.path = "", .columns = names_of(schema), .schema = schema}),
      blocks_(context.pool),
      rows_(context.pool, RowFormat::kTagged, names_of(schema),
            [this](const Page& rows) { take(rows.bytes()); }) {}

void SurveyStep::begin_segment(std::size_t /*input*/, Segment segment) {
  blocks_.begin_segment(segment);
  if (journal_ != nullptr) journal_->begin_segment(segment);
}

void SurveyStep::end_segment(std::size_t /*input*/, Segment segment) {
  rows_.flush();
  if (journal_ != nullptr) journal_->end_segment(segment);
}

// A record is a page of tagged rows, without a key.
void SurveyStep::restore(std::size_t /*input*/, const Record& record) { take(record.value); }

void SurveyStep::take(std::string_view rows) {
  if (journal_ != nullptr) journal_->add({.key = {}, .value = rows});
  array_bytes_ += rows.size();
  while (!rows.empty()) {
    const std::string_view block = columns_.take_block(rows);
    copy_bytes(store(blocks_.add(sizeof(std::uint64_t) + block.size()), std::uint64_t{block.size()}), block);
  }
}

std::unique_ptr<BatchBuilder> SurveyStep::settle_types() {
  blocks_.finish();
  parquet::writing::Layout layout = columns_.lay_out([this](const auto& use) {
    for (const SegmentStore::Piece& piece : blocks_.pieces()) {
      const std::uint64_t place = (piece.segment.index << 32) | piece.segment.part;
      for_each_block(blocks_.read(piece), [&](std::string_view block) { use(place, block); });
    }
  });
  return std::make_unique<BatchBuilder>(context().pool, columns_, std::move(layout));
}

}  // namespace rankfold::arrow

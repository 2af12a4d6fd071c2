#include "rankfold/table/row.h"

#include "rankfold/table/batch.h"

namespace rankfold {

void Row::throw_bad_number(NumberStatus status, std::size_t column) const {
  RowBatch texts(0, {});
  rankfold::throw_bad_number(status, text_of(shape_->types[column], cells_[column], texts),
                             shape_->names[column]);
}

void Rows::reject(std::size_t index, const BadRecord& cause) const {
  batch->faults.push_back({batch->record(index).data(), cause});
}

}  // namespace rankfold

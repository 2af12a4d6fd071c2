#include "rankfold/table/reading/json_numbers.h"

#include <algorithm>

#include "rankfold/table/batch.h"
#include "rankfold/table/cell.h"

namespace rankfold {

std::string_view text_with_comma(std::string_view json, RowBatch& batch) {
  if (!is_number_with_point(json)) return text_of(CellType::kNested, json, batch);
  char* const text = batch.allocate(json.size());
  return {text, std::ranges::replace_copy(json, text, '.', ',').out};
}

}  // namespace rankfold

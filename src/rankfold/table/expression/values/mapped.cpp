#include "rankfold/table/expression/values/mapped.h"

#include <fmt/core.h>

namespace rankfold::expression {

void TextRoom::require_long(std::size_t bytes) const {
  std::size_t most = kAlwaysAllowed;
  for (const std::size_t slot : frame_.input_slots) most += kGrowth * batch().cells(row_)[slot].size();
  if (bytes <= most) return;
  throw BadRecord(fmt::format("a text would grow to {} bytes, and {} are allowed in this row", bytes, most),
                  "Shorten it with substr()");
}

}  // namespace rankfold::expression

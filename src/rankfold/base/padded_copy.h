// A copy for short texts of mixed sizes, on which the branches of copy_bytes() cannot be predicted.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "rankfold/base/bytes.h"

namespace rankfold {

// Both places are padded, and do not overlap within kWidth bytes. Returns the end of the copy.
template <std::size_t kWidth>
char* copy_padded(char* to, std::string_view bytes) {
  static_assert(kWidth <= kPadding);
  if (bytes.size() > kWidth) return copy_bytes(to, bytes);
  std::memcpy(to, bytes.data(), kWidth);
  return to + bytes.size();
}

}  // namespace rankfold

// The vector kernel under JsonShapes: finds the bytes at which a value may end.
#pragma once

#include <cstddef>
#include <string_view>

#include "rankfold/text/scan.h"

namespace rankfold {

struct JsonStops {
  static constexpr std::size_t kLongestLine = scan::kWindow - (2 * scan::kBlock);

  scan::Bitmap in_string;  // Quotes, backslashes and control characters.
  scan::Bitmap in_word;    // All but letters, digits, + - and the point.
};

// For a padded line of at most kLongestLine bytes. The position after it is a stop of both kinds.
void mark_json_stops(std::string_view line, JsonStops& stops);

}  // namespace rankfold

// Splits text into lines at vector speed.
#pragma once

#include <cstddef>
#include <string_view>

#include "rankfold/text/scan.h"

namespace rankfold {

// Calls f(line) with a view into `text` for each line. Lines end in LF, CRLF or CR. `text` comes without
// its final line end, so n line ends give n + 1 lines, and empty text is one empty line.
template <class F>
void for_each_line(std::string_view text, F&& f) {
  scan::Offsets ends;
  std::size_t start = 0;
  for (std::size_t window = 0; window < text.size();) {
    const std::size_t count = scan::find_breaks(text.substr(window, scan::kWindow), '\n', ends.data());
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t end = window + ends[i];
      f(std::string_view(text.data() + start, end - start));
      start = end + scan::break_length(text, end);
    }
    // A CRLF may reach into the next window.
    window = start > window + scan::kWindow ? start : window + scan::kWindow;
  }
  f(text.substr(start));
}

}  // namespace rankfold

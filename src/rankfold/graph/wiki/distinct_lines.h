// Drops the lines of a text that repeat an earlier one.
#pragma once

#include <string_view>

#include "rankfold/base/memory.h"

namespace rankfold {

class DistinctLines {
 public:
  explicit DistinctLines(Memory& memory) : slots_(memory), kept_(memory) {}

  // Each line ends in a line feed, and `lines` has under 4 GiB. The result lasts until the next call.
  std::string_view of(std::string_view lines);

 private:
  Buffer slots_;
  Buffer kept_;
};

// Calls f(line) for each that ends in a line feed.
template <class F>
void for_each_ended_line(std::string_view lines, F f) {
  for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos; lines.remove_prefix(end + 1))
    f(lines.substr(0, end));
}

}  // namespace rankfold

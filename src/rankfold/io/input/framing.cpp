#include "rankfold/io/input/framing.h"

namespace rankfold {

const SeparatorLength& Framing::separators_after(TextFilter text_filter) const {
  static const SeparatorLength kMarks = [](std::string_view text) {
    return text[0] == kRecordMark ? 1U : 0U;
  };
  return text_filter != nullptr ? kMarks : separator_length;
}

}  // namespace rankfold

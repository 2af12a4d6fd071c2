#include "rankfold/io/input/record_cutter.h"

#include <algorithm>

namespace rankfold {

std::optional<Cut> RecordCutter::next(std::string_view text, bool is_all, std::size_t limit) {
  constexpr std::size_t kLookAhead = 3;
  limit = std::min(limit, is_all ? text.size() : text.size() - std::min(text.size(), kLookAhead));
  while (at_ < limit) {
    const std::size_t length = separator_at(text);
    const std::size_t begin = at_;
    at_ += std::max<std::size_t>(length, 1);
    if (length == 0) continue;
    if (quoting_ != nullptr) {
      state_ = quoting_->advance(state_, text.substr(state_at_, begin - state_at_));
      state_at_ = begin;
      if (quoting_->is_quoted(state_)) continue;
    }
    const bool within_crlf = begin > 0 && text[begin] == '\n' && text[begin - 1] == '\r';
    return Cut{within_crlf ? begin - 1 : begin, at_};
  }
  return std::nullopt;
}

std::size_t RecordCutter::separator_at(std::string_view text) const {
  if (text[at_] == '\n') return 1;
  if (text[at_] == '\r') return text.substr(at_).starts_with("\r\n") ? 2 : 1;
  return separator_length_ ? separator_length_(text.substr(at_)) : 0;
}

}  // namespace rankfold

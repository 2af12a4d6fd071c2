#include "rankfold/table/formats/csv/commented_quoting.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

CommentedQuoting::CommentedQuoting(const Dialect& dialect, std::string comment)
    : fields_(dialect), comment_(std::move(comment)) {
  if (const std::size_t most = Transitions::kStates - kInComment; comment_.size() > most)
    throw UsageError(
        fmt::format("--comment may have at most {} bytes in a file with quotes. Give its start.", most));
}

Quoting::State CommentedQuoting::advance(State state, std::string_view bytes) const {
  while (!bytes.empty()) {
    if (state == kInComment) {
      const std::size_t end = bytes.find_first_of("\r\n");
      if (end == std::string_view::npos) break;
      bytes.remove_prefix(end + 1);
      state = kRecordStart;
      continue;
    }
    if (state == kRecordStart || state > kInComment) {
      const std::size_t seen = state == kRecordStart ? 0 : state - kInComment;
      const std::string_view rest = std::string_view(comment_).substr(seen);
      if (bytes.starts_with(rest)) {
        state = kInComment;
        continue;
      }
      if (rest.starts_with(bytes)) return static_cast<State>(kInComment + seen + bytes.size());
      state = static_cast<State>(kInRecord + fields_.advance(kRecordStart, {comment_.data(), seen}));
    }
    // Up to the next line that may be a comment.
    std::size_t end = bytes.find(comment_[0], 1);
    while (end != std::string_view::npos && !is_line_break(bytes[end - 1]))
      end = bytes.find(comment_[0], end + 1);
    const std::string_view records = bytes.substr(0, end);
    const State after = fields_.advance(static_cast<State>(state - kInRecord), records);
    state = is_line_break(records.back()) && !fields_.is_quoted(after)
                ? kRecordStart
                : static_cast<State>(kInRecord + after);
    bytes.remove_prefix(records.size());
  }
  return state;
}

Transitions CommentedQuoting::advance_all(std::string_view bytes) const {
  // After a line end two states are left at most, so the rest is read twice at most.
  const std::size_t end = bytes.find_first_of("\r\n");
  const std::string_view line = end == std::string_view::npos ? bytes : bytes.substr(0, end + 1);
  std::array<std::optional<State>, Transitions::kStates> after_rest;
  Transitions transitions;
  for (std::size_t from = 0; from < kInComment + comment_.size(); ++from) {
    const State middle = advance(static_cast<State>(from), line);
    std::optional<State>& after = after_rest[middle];
    if (!after) after = advance(middle, bytes.substr(line.size()));
    if (from == 0) transitions = Transitions::always(*after);
    transitions.set(from, *after);
  }
  return transitions;
}

}  // namespace rankfold

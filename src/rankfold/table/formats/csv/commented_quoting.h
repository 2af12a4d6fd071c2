// Quoting in a file with --comment: a quote in a comment opens nothing, and a line inside quotes is no
// comment.
#pragma once

#include <string>
#include <string_view>

#include "rankfold/table/formats/csv/csv_quoting.h"

namespace rankfold {

class CommentedQuoting final : public Quoting {
 public:
  // Throws UsageError if `comment` needs too many states.
  CommentedQuoting(const Dialect& dialect, std::string comment);

  bool is_quoted(State state) const override {
    return state >= kInRecord && state < kInComment &&
           fields_.is_quoted(static_cast<State>(state - kInRecord));
  }
  State advance(State state, std::string_view bytes) const override;
  Transitions advance_all(std::string_view bytes) const override;
  bool has_quotes(std::string_view bytes) const override { return fields_.has_quotes(bytes); }

 private:
  // In a record, the state is kInRecord plus that of `fields_`. After the first n bytes of `comment_` at a
  // record's start, it is kInComment + n.
  static constexpr State kInRecord = 1;
  static constexpr State kInComment = kInRecord + static_cast<State>(FieldState::kEscaped) + 1;

  CsvQuoting fields_;
  std::string comment_;
};

}  // namespace rankfold

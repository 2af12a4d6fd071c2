#include "rankfold/table/formats/csv/splitter.h"

#include <algorithm>

#include "rankfold/text/ascii.h"

namespace rankfold {

std::string_view Field::unescape(char* out) const {
  std::size_t size = 0;
  if (backslash && has_escapes) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool is_escape = (text[i] == '"' || text[i] == '\\') && i + 1 < text.size() &&
                             (text[i + 1] == '"' || text[i + 1] == '\\');
      out[size++] = text[is_escape ? ++i : i];
    }
    return {out, size};
  }
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t run = has_escapes ? std::min(rest.find('"'), rest.size() - 1) + 1 : rest.size();
    size += rest.copy(out + size, run);
    rest.remove_prefix(std::min(run + 1, rest.size()));
  }
  return {out, size};
}

void RecordSplitter::scan_from(std::size_t position) {
  const std::string_view window = text_.substr(position, scan::kWindow);
  scan::Bitmap bitmap;
  state_ = mark_fields(window, dialect_, state_, bitmap, &kinds_);
  is_regular_.reset();
  count_ = scan::list_bits(bitmap, window.size(), marks_.data());
  next_ = 0;
  window_ = position;
  window_end_ = position + window.size();
}

std::span<const scan::Offset> RecordSplitter::marks(std::size_t wanted) {
  if (count_ - next_ < wanted && window_end_ < text_.size() && (start_ > window_ || window_end_ == window_)) {
    state_ = FieldState::kStart;
    scan_from(start_);
  }
  return std::span(marks_).subspan(next_, count_ - next_);
}

// If the last mark of each row is a line end, and there are no more of those, then the rest are separators.
bool RecordSplitter::are_regular(std::size_t width) {
  if (!is_regular_) {
    bool all_end = !kinds_.has_others && kinds_.line_ends == count_ / width;
    for (std::size_t last = width - 1; all_end && last < count_; last += width)
      all_end = is_line_break(base()[marks_[last]]);
    is_regular_ = all_end;
  }
  return *is_regular_ && next_ % width == 0;
}

std::size_t RecordSplitter::take_mark() {
  while (next_ == count_) {
    if (window_end_ == text_.size()) return text_.size();
    scan_from(window_end_);
  }
  return window_ + marks_[next_++];
}

bool RecordSplitter::skip_comment(std::string_view comment) {
  if (comment.empty() || !text_.substr(start_).starts_with(comment)) return false;
  const std::size_t end = text_.find_first_of("\r\n", start_);
  start_ = end == std::string_view::npos ? text_.size() : end + scan::break_length(text_, end);
  state_ = FieldState::kStart;
  window_ = window_end_ = start_;
  next_ = count_ = 0;
  return true;
}

void RecordSplitter::split(SplitRecord& record, std::size_t most_fields) {
  record.fields.clear();
  record.field_count = 0;
  record.blank = true;
  record.fault = SplitRecord::Fault::kNone;
  for (std::size_t begin = start_;;) {
    Field field{.text = {}, .backslash = dialect_.backslash};
    std::size_t end = take_mark();
    std::size_t after_quote = 0;
    for (; end < text_.size() && !is_separator(text_[end]) && !is_line_break(text_[end]); end = take_mark()) {
      if (text_[end] == '"' || text_[end - 1] == '\\') {
        field.has_escapes = true;
      } else {
        after_quote = end;
      }
    }
    const bool last = end == text_.size() || !is_separator(text_[end]);
    while (dialect_.leading_spaces && begin < end && text_[begin] == ' ') ++begin;
    field.text = text_.substr(begin, end - begin);
    const bool is_gap = dialect_.runs && begin == end;
    record.blank = record.blank && trim(field.text).empty();

    if (end == text_.size() && is_in_quotes(state_)) {
      record.fault = SplitRecord::Fault::kOpenQuote;
    } else if (dialect_.quoted && field.text.starts_with('"')) {
      field.quoted = true;
      if (after_quote == 0) after_quote = end;
      if (!trim(text_.substr(after_quote, end - after_quote)).empty())
        record.fault = SplitRecord::Fault::kTextAfterQuote;
      field.text = text_.substr(begin + 1, after_quote - begin - 2);
    } else if (last && dialect_.trailing_spaces) {
      while (field.text.ends_with(' ')) field.text.remove_suffix(1);
    }
    if (!is_gap && record.field_count++ < most_fields) record.fields.push_back(field);
    if (last) {
      record.text = text_.substr(start_, end - start_);
      start_ = end == text_.size() ? end : end + scan::break_length(text_, end);
      return;
    }
    begin = end + 1;
  }
}

}  // namespace rankfold

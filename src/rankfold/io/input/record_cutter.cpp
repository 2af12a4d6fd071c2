#include "rankfold/io/input/record_cutter.h"

#include <algorithm>
#include <string>

#include "rankfold/base/bytes.h"

namespace rankfold {
namespace {

// Where the next line end is, or `limit`. It looks in stretches, since one kind of line end may never come.
std::size_t skip_to_line_end(std::string_view text, std::size_t at, std::size_t limit) {
  while (at < limit) {
    const std::string_view stretch = text.substr(at, std::min<std::size_t>(limit - at, 1024));
    const std::size_t feed = stretch.find('\n');
    const std::size_t end = std::min(feed, stretch.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return at + end;
    at += stretch.size();
  }
  return at;
}

}  // namespace

std::optional<Cut> RecordCutter::next(std::string_view text, Supply supply, std::size_t limit) {
  limit = std::min(limit,
                   supply == Supply::kAll ? text.size() : text.size() - std::min(text.size(), look_ahead()));
  if (layout_.outline != nullptr) return next_mark(text, limit);
  while (at_ < limit) {
    if (!separator_length_) at_ = skip_to_line_end(text, at_, limit);
    if (at_ == limit) break;
    const std::size_t length = separator_at(text);
    const std::size_t begin = at_;
    at_ += std::max<std::size_t>(length, 1);
    if (length == 0) continue;
    if (layout_.quoting != nullptr) {
      state_ = layout_.quoting->advance(state_, text.substr(state_at_, begin - state_at_));
      state_at_ = begin;
      if (layout_.quoting->is_quoted(state_)) continue;
    }
    const bool within_crlf = begin > 0 && text[begin] == '\n' && text[begin - 1] == '\r';
    return Cut{within_crlf ? begin - 1 : begin, at_};
  }
  return std::nullopt;
}

std::uint64_t RecordCutter::measure(std::string_view text,
                                    const std::function<std::size_t(std::span<char>)>& read,
                                    std::uint64_t limit) const {
  constexpr std::size_t kStretch = 256 * kKiB;
  std::string buffer(kStretch + kPadding, '\0');
  Quoting::State state = Quoting::kRecordStart;
  std::uint64_t length = 0;
  for (Supply supply = Supply::kMore; length <= limit;) {
    // A record's own mark does not end it.
    const std::size_t from = layout_.outline != nullptr && length == 0 ? 1 : 0;
    if (const auto cut = RecordCutter(separator_length_, layout_, from, state).next(text, supply))
      return length + cut->begin;
    if (supply == Supply::kAll) return length + text.size();
    const std::size_t kept = std::min(text.size(), look_ahead());
    if (layout_.quoting != nullptr)
      state = layout_.quoting->advance(state, text.substr(0, text.size() - kept));
    length += text.size() - kept;
    std::ranges::copy(std::string(text.substr(text.size() - kept)), buffer.begin());
    const std::size_t count = read({buffer.data() + kept, kStretch - kept});
    text = {buffer.data(), kept + count};
    if (count == 0) supply = Supply::kAll;
  }
  return length;
}

// The most bytes that a separator or a mark has after its first.
std::size_t RecordCutter::look_ahead() const {
  const Outline* const outline = layout_.outline;
  return outline != nullptr ? std::max(outline->heading.size(), outline->entry.size()) - 1 : 3;
}

std::optional<Cut> RecordCutter::next_mark(std::string_view text, std::size_t limit) {
  // It looks in stretches, since one of the marks may never come.
  while (at_ < limit) {
    const std::size_t size = std::min<std::size_t>(limit - at_, 1024);
    const auto find = [&](std::string_view mark) {
      return text.substr(at_, size + mark.size() - 1).find(mark);
    };
    const std::size_t found = std::min({find(layout_.outline->heading), find(layout_.outline->entry), size});
    at_ += found;
    if (found == size) continue;
    const std::size_t mark = at_++;
    return Cut{mark, mark};
  }
  return std::nullopt;
}

std::size_t RecordCutter::separator_at(std::string_view text) const {
  if (text[at_] == '\n') return 1;
  if (text[at_] == '\r') return text.substr(at_).starts_with("\r\n") ? 2 : 1;
  return separator_length_ ? separator_length_(text.substr(at_)) : 0;
}

}  // namespace rankfold

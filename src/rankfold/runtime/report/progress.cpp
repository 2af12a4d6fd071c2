#include "rankfold/runtime/report/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "rankfold/base/units.h"

namespace rankfold {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

// A closed standard error is no reason to fail a job.
void say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

Progress::Progress(std::string job, bool enabled)
    : job_(std::move(job)), enabled_(enabled), is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::begin_action(std::string name) {
  clear();
  job_ = std::move(name);
  action_start_ = Clock::now();
  next_print_ = 2;
  has_urgent_note_ = false;
  notes_.clear();
  warnings_.clear();
}

void Progress::begin(std::string activity) {
  activity_ = std::move(activity);
  activity_start_ = Clock::now();
  detail_.clear();
  fraction_ = 0;
}

void Progress::tick() {
  const double elapsed = action_seconds();
  if (!enabled_ || has_yielded_ || activity_.empty() || elapsed < next_print_) return;
  // A log gets a line less and less often.
  next_print_ = elapsed + (is_terminal_ ? 0.25 : std::clamp(elapsed / 4, 2.0, 60.0));
  std::string line = fmt::format("{} [{}]: {}", job_, format_seconds(elapsed), activity_);
  if (!detail_.empty()) line += ", " + detail_;
  if (fraction_ > 0 && fraction_ < 1) {
    const double left = seconds_since(activity_start_) * (1 - fraction_) / fraction_;
    line += fmt::format(", {:.0f}%, {} left", 100 * fraction_, format_seconds(left));
  }
  // A line that is too wide for the terminal is cut, not wrapped, so that it can be erased.
  say(is_terminal_ ? fmt::format("{}\x1b[?7l{}\x1b[?7h", kEraseLine, line) : line + '\n');
  line_showing_ = is_terminal_;
}

void Progress::clear() {
  if (std::exchange(line_showing_, false)) say(kEraseLine);
  activity_.clear();
}

void Progress::note(std::string line) {
  if (enabled_ && std::ranges::find(notes_, line) == notes_.end()) notes_.push_back(std::move(line));
}

void Progress::note_at_once(std::string line) {
  has_urgent_note_ = true;
  note(std::move(line));
}

bool Progress::is_worth_a_summary() const {
  return !warnings_.empty() || (enabled_ && (has_urgent_note_ || action_seconds() >= 1));
}

void Progress::yield_to_standard_output() { has_yielded_ = std::getenv("PRTE_LAUNCHED") != nullptr; }

std::string Progress::summary(std::string_view headline) {
  clear();
  std::string text = enabled_ ? fmt::format("{} {}\n", job_, headline) : "";
  for (const std::string& line : notes_) text += "  " + reword_(line) + '\n';
  for (const std::string& line : warnings_)
    text += (enabled_ ? "  " : job_ + ": ") + "warning: " + reword_(line) + '\n';
  return text;
}

}  // namespace rankfold

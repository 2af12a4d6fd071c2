// What a job tells its user on standard error.
#pragma once

#include <chrono>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

// Only the root's is enabled, so any rank may call anything here.
class Progress {
 public:
  Progress(std::string job, bool enabled);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // For a job of several actions. Forgets the notes so far, and times what it prints from now.
  void begin_action(std::string name);
  void set_enabled(bool enabled) { enabled_ = enabled; }
  // Notes and warnings pass through `reword` before they are printed.
  void set_wording(std::string (*reword)(std::string_view)) { reword_ = reword; }

  void begin(std::string activity);
  // The time left is worked out from this.
  void set_fraction(double fraction) { fraction_ = fraction; }
  double fraction() const { return fraction_; }
  // Shown after the activity.
  void set_detail(std::string detail) { detail_ = std::move(detail); }
  // Prints the state if that is due. Short jobs print nothing.
  void tick();
  // Takes the line off a terminal, and prints no more for this activity.
  void clear();

  // Keeps a line for the summary. A repeated one is kept once.
  void note(std::string line);
  // Likewise, for a line that is worth a summary even of a brief action.
  void note_at_once(std::string line);
  // Whether the action has taken long, or has something to say that must not be missed.
  bool is_worth_a_summary() const;
  // Keeps a line that is shown at the end even under -q, whichever rank gives it. A repeated one is kept
  // once.
  void warn(std::string line) { warnings_.insert(std::move(line)); }
  const std::set<std::string>& warnings() const { return warnings_; }
  // Only the warnings, unless enabled.
  std::string summary(std::string_view headline);

  // Told before a result goes to standard output. Open MPI 5's launcher would move the start of one of its
  // lines into whatever the same rank prints on standard error, so there the root then prints nothing more.
  void yield_to_standard_output();
  bool has_yielded() const { return has_yielded_; }

  double seconds() const { return seconds_since(start_); }
  double action_seconds() const { return seconds_since(action_start_); }

 private:
  using Clock = std::chrono::steady_clock;

  static double seconds_since(Clock::time_point time) {
    return std::chrono::duration<double>(Clock::now() - time).count();
  }

  std::string job_;
  bool enabled_;
  bool is_terminal_;
  std::string (*reword_)(std::string_view) = [](std::string_view line) { return std::string(line); };
  Clock::time_point start_ = Clock::now();
  Clock::time_point action_start_ = start_;
  Clock::time_point activity_start_ = start_;
  double next_print_ = 2;
  bool line_showing_ = false;
  bool has_yielded_ = false;
  bool has_urgent_note_ = false;
  std::string activity_;
  std::string detail_;
  double fraction_ = 0;
  std::vector<std::string> notes_;
  std::set<std::string> warnings_;
};

}  // namespace rankfold

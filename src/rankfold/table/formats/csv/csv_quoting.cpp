#include "rankfold/table/formats/csv/csv_quoting.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace rankfold {
namespace {

using enum FieldState;
constexpr std::array kStates = {kStart, kAfterCr, kPlain, kQuoted, kAfterQuote, kEscaped};
static_assert(static_cast<Quoting::State>(kStart) == Quoting::kRecordStart);

// Equal states are advanced once.
void scan_each(std::span<FieldState> states, std::string_view bytes, const Dialect& dialect) {
  scan::Bitmap marks;
  // A short first step leaves at most two states to take through the rest.
  for (std::size_t step = scan::kBlock; !bytes.empty(); step = scan::kWindow) {
    const std::string_view window = bytes.substr(0, step);
    std::array<FieldState, kStates.size()> after{};
    for (std::size_t i = 0; i < kStates.size(); ++i) {
      if (std::ranges::count(states, kStates[i]) != 0)
        after[i] = mark_fields(window, dialect, kStates[i], marks);
    }
    for (FieldState& state : states) state = after[static_cast<std::size_t>(state)];
    bytes.remove_prefix(window.size());
  }
}

}  // namespace

void CsvQuoting::advance_each(std::span<FieldState> states, std::string_view bytes) const {
  if (bytes.empty()) return;
  if (const auto* last = static_cast<const char*>(memrchr(bytes.data(), '"', bytes.size()))) {
    // A few quoted fields bring all states to one, and then nothing before them matters.
    const std::string_view quoted(bytes.data(), last + 1);
    std::array probes = kStates;
    scan_each(probes, quoted.substr(quoted.size() - std::min(quoted.size(), scan::kWindow)), dialect_);
    if (std::ranges::count(probes, probes[0]) == std::ssize(probes)) {
      std::ranges::fill(states, probes[0]);
    } else {
      scan_each(states, quoted, dialect_);
    }
    bytes.remove_prefix(quoted.size());
  }
  // Without quotes, the last byte that is not a space or an escape decides.
  const std::size_t decisive = bytes.find_last_not_of(" \\");
  scan_each(states, bytes.substr(decisive == std::string_view::npos ? 0 : decisive), dialect_);
}

Quoting::State CsvQuoting::advance(State state, std::string_view bytes) const {
  auto field_state = static_cast<FieldState>(state);
  advance_each({&field_state, 1}, bytes);
  return static_cast<State>(field_state);
}

Transitions CsvQuoting::advance_all(std::string_view bytes) const {
  std::array states = kStates;
  advance_each(states, bytes);
  Transitions transitions = Transitions::always(static_cast<State>(states[0]));
  for (std::size_t i = 0; i < states.size(); ++i) transitions.set(i, static_cast<State>(states[i]));
  return transitions;
}

}  // namespace rankfold

// CSV's quoting, as the state machine with which the block reader finds record starts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/io/input/quoting.h"
#include "rankfold/table/formats/csv/marks.h"

namespace rankfold {

// Its states are FieldStates.
class CsvQuoting final : public Quoting {
 public:
  explicit CsvQuoting(const Dialect& dialect) : dialect_(dialect) {}

  bool is_quoted(State state) const override { return is_in_quotes(static_cast<FieldState>(state)); }
  State advance(State state, std::string_view bytes) const override;
  Transitions advance_all(std::string_view bytes) const override;
  bool has_quotes(std::string_view bytes) const override { return bytes.find('"') != std::string_view::npos; }

 private:
  // Replaces each state in `states` with the one after `bytes`.
  void advance_each(std::span<FieldState> states, std::string_view bytes) const;

  Dialect dialect_;
};

}  // namespace rankfold

// What the block reader needs to know of a format in which a line end can be part of a record.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace rankfold {

class Transitions;

// A state machine of up to 32 states over the bytes of a file, after its BOM. The reader works out what
// each run of splits does to every state, and chains the results across ranks, so that each split is read
// from a proven state.
class Quoting {
 public:
  using State = std::uint8_t;

  // The state at the start of a record, and so after any line end that is not quoted.
  static constexpr State kRecordStart = 0;

  virtual ~Quoting() = default;

  // Whether a line end met in `state` is part of the record.
  virtual bool is_quoted(State state) const = 0;
  // The state after `bytes`, which may start and end anywhere and are followed by kPadding bytes.
  virtual State advance(State state, std::string_view bytes) const = 0;
  // advance() from every state at once.
  virtual Transitions advance_all(std::string_view bytes) const = 0;
  // Whether any of `bytes` could end a quotation.
  virtual bool has_quotes(std::string_view bytes) const = 0;
};

// For each state, the one that it becomes.
class Transitions {
 public:
  static constexpr std::size_t kStates = 32;

  // Changes no state.
  Transitions() { std::iota(to_.begin(), to_.end(), Quoting::State{0}); }
  static Transitions always(Quoting::State state) {
    Transitions constant;
    constant.to_.fill(state);
    return constant;
  }

  Quoting::State from(Quoting::State state) const { return to_[state]; }
  void set(std::size_t from, Quoting::State to) { to_[from] = to; }
  bool is_constant() const { return to_ == always(to_[0]).to_; }
  Transitions then(const Transitions& later) const {
    Transitions both = *this;
    for (Quoting::State& state : both.to_) state = later.from(state);
    return both;
  }

 private:
  std::array<Quoting::State, kStates> to_{};
};

}  // namespace rankfold

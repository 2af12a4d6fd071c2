// What the block reader needs to know of a format in which a line end can be part of a record.
#pragma once

#include <cstdint>
#include <string_view>

namespace rankfold {

// A state machine over the bytes of a file, after its BOM. The reader runs it over each split from every
// state, and chains the results across ranks, so that each split starts at a proven record start.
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
  // advance() from each of up to eight states at once: byte i of the result is the state that follows from
  // state i.
  virtual std::uint64_t advance_all(std::string_view bytes) const = 0;
};

}  // namespace rankfold

// What the nodes share that read their one operand's texts as times.
#pragma once

#include <cstddef>
#include <string_view>

#include "rankfold/table/expression/values/node.h"

namespace rankfold::expression {

class TimeReading : public Node {
 public:
  using Node::Node;

  void explain(Frame& /*frame*/, std::size_t row) override {
    times().throw_bad_time(operand(0).at<std::string_view>(row), operands[0]->spelling.column);
  }

 protected:
  const TimeReader& times() const { return *operands[0]->spelling.times; }

  // After gather(): calls read(row, text) for each row that has a text. Where that returns false, the row is
  // null if the text marks a missing value, and otherwise fails.
  template <class Read>
  [[gnu::always_inline]] void read_each(RowSet rows, Read read) {
    const std::string_view* const texts = operand(0).texts;
    const std::size_t stride = operand(0).stride;
    const State* const states = values.states.data();
    for (const std::size_t row : rows) {
      if (states[row] != kValue) continue;
      if (const std::string_view text = texts[row * stride]; !read(row, text)) [[unlikely]]
        values.set_gap(row, operands[0]->spelling.is_missing(text) ? kNull : id);
    }
  }
};

}  // namespace rankfold::expression

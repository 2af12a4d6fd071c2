// Makes a node of a function of single values. The function sees no null, gives one as an empty optional, and
// may throw BadRecord. One that makes text takes a TextRoom first.
#pragma once

#include <string_view>
#include <utility>

#include "rankfold/table/expression/values/node.h"

namespace rankfold::expression {

// Memory for one row's text, which lasts as long as the batch.
class TextRoom {
 public:
  // A result may have this many bytes, and so many times those of the row's cells that expressions read.
  static constexpr std::size_t kAlwaysAllowed = 64 * kKiB;
  static constexpr std::size_t kGrowth = 8;

  TextRoom(Frame& frame, std::size_t row) : frame_(frame), row_(row) {}

  RowBatch& batch() const { return *frame_.batch; }
  // Each throws BadRecord if a result of that size is too long.
  void require(std::size_t bytes) const {
    if (bytes > kAlwaysAllowed) require_long(bytes);
  }
  char* allocate(std::size_t bytes) const {
    require(bytes);
    return batch().allocate(bytes);
  }
  std::string_view keep(std::string_view text) const {
    require(text.size());
    return batch().keep(text);
  }

 private:
  void require_long(std::size_t bytes) const;

  Frame& frame_;
  std::size_t row_;
};

template <class F, class... Ins>
class Mapped final : public Node {
 public:
  Mapped(CellType result, Holds held, Operands from, F f)
      : Node(result, held, std::move(from)), f_(std::move(f)) {}

  void explain(Frame& frame, std::size_t row) override {
    apply(frame, row, std::index_sequence_for<Ins...>());
  }

 private:
  template <std::size_t... kIndex>
  auto apply(Frame& frame, std::size_t row, std::index_sequence<kIndex...> /*indices*/) {
    if constexpr (std::invocable<F&, TextRoom, Ins...>) {
      return f_(TextRoom(frame, row), operand(kIndex).template at<Ins>(row)...);
    } else {
      return f_(operand(kIndex).template at<Ins>(row)...);
    }
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    Writer out(values, rows);
    for (const std::size_t row : rows) {
      if (values.states[row] != kValue) continue;
      try {
        out.put(row, apply(frame, row, std::index_sequence_for<Ins...>()));
      } catch (const BadRecord&) {
        values.set_gap(row, id);
      }
    }
  }

  F f_;
};

// `Ins` are the types in which the operands hold their values.
template <class... Ins, class F>
Node* map(Nodes& nodes, CellType result, Operands operands, F f) {
  return nodes.make<Mapped<F, Ins...>>(result, holds_for(result), std::move(operands), std::move(f));
}

// Likewise for a function that gives cells.
template <class... Ins, class F>
Node* map_to_cells(Nodes& nodes, CellType result, Operands operands, F f) {
  return nodes.make<Mapped<F, Ins...>>(result, Holds::kCells, std::move(operands), std::move(f));
}

}  // namespace rankfold::expression

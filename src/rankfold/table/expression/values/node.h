// A checked expression is a graph of nodes. Each works out its values for many rows at once, and at most once
// a batch, however many others use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/expression/values/values.h"
#include "rankfold/table/value_reader.h"

namespace rankfold::expression {

class Node;
struct Source;
using Operands = std::vector<Node*>;

// The batch that is being worked on.
struct Frame {
  RowBatch* batch = nullptr;
  RowSet live{};             // The rows that have passed the tests so far.
  std::uint64_t number = 0;  // No two batches have the same.
  std::span<const std::size_t> input_slots{};
};

// What a node may give in some rows. A bound that is null is not known.
struct Range {
  Scalar least{};
  Scalar greatest{};
  bool may_be_null = true;
  bool may_have_values = true;
  bool may_be_nan = true;  // It would lie outside the bounds.
};

// Works out what nodes may give, from what a file says of its columns.
class Forecast {
 public:
  // Nodes are tried on single values in `frame`.
  Forecast(Frame& frame, std::function<Range(std::size_t field)> of_field)
      : frame_(frame), of_field_(std::move(of_field)) {}

  Frame& frame() const { return frame_; }
  Range of_field(std::size_t field) const { return of_field_(field); }
  const Range& of(Node& node);
  bool may_be(Node& test, bool truth);
  // The range of a test that may have these outcomes, or be null.
  static Range of_truths(bool may_be_false, bool may_be_true);

 private:
  Frame& frame_;
  std::function<Range(std::size_t)> of_field_;
  std::unordered_map<const Node*, Range> known_;
};

class Node {
 public:
  Node(CellType result, Holds held, Operands from) : type(result), holds(held), operands(std::move(from)) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  // For batches of up to so many rows.
  virtual void make_room(std::size_t rows) { values.make_room(holds, rows); }

  // A node that has one user works on the rows that it is asked for. Any other takes all that are live.
  const Values& get(Frame& frame, RowSet rows) {
    if (std::exchange(computed_in_, frame.number) != frame.number)
      compute(frame, users > 1 ? frame.live : rows);
    return values;
  }
  // Throws the BadRecord for a row whose state is this node's id.
  virtual void explain(Frame& /*frame*/, std::size_t /*row*/) {}
  // For such a row: whether its cell is surely not the value `other`, which may be null for any of a list.
  virtual bool is_surely_unequal(std::size_t /*row*/, const Scalar& /*other*/) const { return false; }

  // Whether every row that fails in an operand fails here too.
  virtual bool fails_with_operands() const { return true; }

  // Null unless it has one value in all rows.
  virtual const Scalar* constant() const { return nullptr; }
  bool is_null() const { return constant() != nullptr && constant()->index() == 0; }
  virtual Range range(Forecast& forecast);

  const CellType type;
  const Holds holds;
  const Operands operands;
  Values values;

  State id = 0;
  std::size_t users = 0;
  const Source* source = nullptr;  // Named in its failures, unless they name a column.
  bool keeps_order = false;        // A greater operand never gives a lesser value.
  // Its decimals come from a typed column or a literal, and not only from text, which may hold integers.
  bool has_declared_fraction = false;
  ValueReader spelling;  // How its text is read as numbers and times.
  // For text that is read with decimal commas but may be made of a JSON number: a test of the rows in which
  // it is, and so has a decimal point.
  Node* has_point = nullptr;
  std::optional<TimePart> part;  // If it is a time function.

 protected:
  virtual void compute(Frame& frame, RowSet rows) = 0;
  // Computes all operands, and takes over their nulls and failures.
  void gather(Frame& frame, RowSet rows);
  const Values& operand(std::size_t index) const { return operands[index]->values; }

 private:
  // What it gives if its one operand that varies has this value. Nothing if it fails.
  std::optional<Scalar> try_on(Frame& frame, Node& varying, const Scalar& value);

  std::uint64_t computed_in_ = 0;
};

// An operand cannot be used so. The checker adds its place.
class Mistake : public std::runtime_error {
 public:
  Mistake(const Node* at, const std::string& message) : std::runtime_error(message), culprit(at) {}

  const Node* culprit;
};

// Owns the nodes of one table's expressions. Operands come before their users.
class Nodes {
 public:
  // `computed` reads the text that is no column's.
  explicit Nodes(ValueReader computed) : computed_(std::move(computed)) {}

  // A node whose operands are constant becomes a constant, unless it fails.
  Node* add(std::unique_ptr<Node> node);
  template <class T, class... Parameters>
  Node* make(Parameters&&... parameters) {
    return add(std::make_unique<T>(std::forward<Parameters>(parameters)...));
  }
  Node* constant(CellType type, Scalar value);
  // Makes each node once: `name` says what `make` does to the operands.
  Node* once(std::string name, Operands operands, const std::function<Node*()>& make);

  std::span<const std::unique_ptr<Node>> all() const { return nodes_; }
  // Throws the BadRecord of this failure.
  [[noreturn]] void explain(Frame& frame, State failure, std::size_t row) const;
  const TimeReader& times() const { return *computed_.times; }

  // A frame for a new batch, or without one, for a single row that only constants fill.
  Frame& begin(RowBatch& batch, RowSet rows, std::span<const std::size_t> input_slots);
  Frame& begin_trial();

 private:
  ValueReader computed_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::map<std::pair<std::string, Operands>, Node*> made_;
  Frame frame_;
  std::optional<RowBatch> scratch_;
};

// How the values of a type are held once they are read.
Holds holds_for(CellType type);

}  // namespace rankfold::expression

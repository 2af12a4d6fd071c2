// Runs the tests and computes the columns of one file, a batch at a time. Each test sees only the rows that
// have passed those before it, and only nodes that a test or a result needs are computed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/table/expression/checker.h"

namespace rankfold::expression {

class Program {
 public:
  // As for Nodes and Checker.
  Program(ValueReader computed, InputTable table, std::span<const Step> steps);

  Nodes& nodes() { return nodes_; }
  Checker& columns() { return checker_; }

  // `cells` holds views, which become those of `slot`. A null one becomes `missing`.
  void add_result(std::size_t slot, Node* cells, std::string_view missing);
  // Has the input read, though nothing may use it.
  static void keep(Node* input) { ++input->users; }
  // If the tests and results so far read this text as numbers in every row that is kept, the node that does.
  Node* numbers_read_from(const Node& text);
  // After the last result: the inputs that are used. The caller gives each its slot, which may be a result's.
  std::vector<Input*> link();
  void make_room(std::size_t rows);

  bool has_work() const { return !tests_.empty() || !results_.empty(); }
  // Returns the rows that pass. One that fails in a test or a result is added to the batch's faults.
  std::span<std::uint16_t> run(RowBatch& batch);
  // Writes the results of `rows`, which are among those, to the first rows of the batch.
  void write(RowBatch& batch, RowSet rows) const;

  bool may_pass(std::function<Range(std::size_t field)> range_of);

 private:
  struct Test {
    Node* node;
    // If it reads only this input, its verdict on an entry of a dictionary is kept.
    const Input* only_input = nullptr;
    std::uint64_t dictionary = 0;
    std::vector<std::uint8_t> verdicts{};
  };
  struct Result {
    std::size_t slot;
    Node* node;
    std::string_view missing;
  };

  void find_only_inputs();
  std::size_t apply(Test& test, Frame& frame);
  std::size_t apply_by_entry(Test& test, Frame& frame, CellDictionary dictionary);
  void reject(Frame& frame, State failure, std::size_t row);

  Nodes nodes_;
  Checker checker_;
  std::vector<Test> tests_;
  std::vector<Result> results_;
  std::vector<bool> is_certain_;  // By a node's position: its failure always reaches a test or a result.
  std::vector<const Input*> inputs_;
  std::vector<std::size_t> input_slots_;
  std::vector<std::uint16_t> all_rows_;
  std::vector<std::uint16_t> live_;
  std::vector<std::uint16_t> undecided_;
};

}  // namespace rankfold::expression

// operator.add, with a result that does not depend on the order of the terms.
//
// Integers, Decimals and floats are added exactly, and floats are rounded once at the end. Strings and
// sequences are joined in sorted order. Any other values are added by Python.
#pragma once

#include <deque>
#include <memory>

#include "binding/datasets/states.h"
#include "rankfold/base/exact_sum.h"
#include "rankfold/runtime/context.h"

namespace rankfold::python {

// Makes the terms of a sum.
class SumInputs {
 public:
  explicit SumInputs(const Memory& memory)
      : values_(Purpose::kValue, &memory), pieces_(Purpose::kSortedValue, &memory) {}

  Term operator()(PyObject* value) {
    if (!PyLong_CheckExact(value) && !PyFloat_CheckExact(value)) return of_other(value);
    Term term = term_of(value, values_);
    if (term.held == Held::kObject) term.held = Held::kLargeInteger;
    return term;
  }

 private:
  Term of_other(PyObject* value);

  ValueEncoder values_;
  ValueEncoder pieces_;
};

class SumRules {
 public:
  explicit SumRules(Context& context) : memory_(context.memory), shelf_(context.memory) {}

  void start(FoldState& state, const Term& term) {
    term.held < Held::kObject ? shelf_.start(state, term) : add_slowly(state, term);
  }
  void resume(FoldState& state, const Term& term) { start(state, term); }
  void add(FoldState& state, const Term& term) {
    std::int64_t sum = 0;
    if (state.held != Held::kInteger || term.held != Held::kInteger ||
        __builtin_add_overflow(state.word, term.word, &sum))
      return add_slowly(state, term);
    state.word = sum;
  }
  void merge(FoldState& state, const Term& term) { add(state, term); }
  Term term(const FoldState& state);

  std::size_t bytes() const { return bytes_ + shelf_.bytes(); }
  void clear();

  // The value of a sum that term() has given. The rules must hold no states.
  py::object result(const Term& term);

 private:
  // A sum that does not fit a word.
  struct Parts {
    FoldState integers;
    std::unique_ptr<ExactSum> floats;
    ByteString pieces;  // Terms.
    FoldState others;
  };

  void add_slowly(FoldState& state, const Term& term);
  void add_to_parts(Parts& parts, const Term& term);
  void add_in_python(FoldState& state, const Term& term);
  ExactSum& floats_of(Parts& parts);

  const Memory& memory_;
  Shelf shelf_;
  std::deque<Parts> parts_;
  std::size_t bytes_ = 0;
  ByteString encoded_;
};

}  // namespace rankfold::python

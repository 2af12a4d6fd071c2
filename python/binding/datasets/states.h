// The states of an aggregation of Python values, and how they and its inputs are encoded. A number that fits
// a word lives in the table's slot, so no Python object stands for it.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <string_view>

#include "binding/datasets/encoding.h"

namespace rankfold::python {

enum class Held : std::uint8_t {
  kNothing,
  kInteger,
  kBool,
  kFloat,
  kObject,
  // Only sums have the rest.
  kLargeInteger,
  kPiece,   // A string or sequence, which is to be joined to others.
  kFloats,  // An ExactSum.
  kTerms,   // Several Terms.
};

// An input, or a state on its way to another table.
struct Term {
  Held held = Held::kNothing;
  std::int64_t word = 0;  // Up to kFloat.
  Encoding encoding{};    // From kObject on.
  std::string_view key_notes{};

  double real() const { return std::bit_cast<double>(word); }
};

inline Term term_of(PyObject* value, ValueEncoder& encoder) {
  if (PyLong_CheckExact(value)) {
    int overflow = 0;
    const std::int64_t word = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow == 0) return {Held::kInteger, word};
  } else if (PyFloat_CheckExact(value)) {
    return {Held::kFloat, std::bit_cast<std::int64_t>(PyFloat_AS_DOUBLE(value))};
  }
  return {Held::kObject, 0, encoder(value)};
}

inline py::object value_of(const Term& term) {
  if (term.held == Held::kInteger) return owned(PyLong_FromLongLong(term.word));
  if (term.held == Held::kFloat) return owned(PyFloat_FromDouble(term.real()));
  if (term.held == Held::kBool) return py::bool_(term.word != 0);
  return decode_value(term.encoding);
}

struct FoldState {
  std::int64_t word = 0;  // As in a Term. From kObject on, it is an index.
  std::uint32_t key_notes = 0;
  Held held = Held::kNothing;

  double real() const { return std::bit_cast<double>(word); }
};

// Holds the objects of a table's states, and knows about how much memory they take.
class Shelf {
 public:
  explicit Shelf(const Memory& memory) : encoder_(Purpose::kValue, &memory) {}

  py::object get(const FoldState& state) const {
    return state.held == Held::kObject ? objects_[static_cast<std::size_t>(state.word)].value
                                       : value_of({state.held, state.word});
  }
  // `cause` is the input that made the state change.
  void set(FoldState& state, py::object value, const Term& cause);
  void start(FoldState& state, const Term& term) {
    if (term.held >= Held::kObject) return set(state, value_of(term), term);
    state.held = term.held;
    state.word = term.word;
  }
  // It lasts until the next call.
  Term term(const FoldState& state) {
    return state.held == Held::kObject ? term_of(get(state).ptr(), encoder_) : Term{state.held, state.word};
  }

  std::size_t bytes() const { return bytes_; }
  void clear() {
    objects_.clear();
    bytes_ = 0;
  }

 private:
  struct Object {
    py::object value;
    std::size_t weight = 0;  // When it was last weighed.
    std::size_t gained = 0;  // A guess at what it has gained since.
    std::uint64_t changes = 0;
  };

  ValueEncoder encoder_;
  std::deque<Object> objects_;
  std::size_t bytes_ = 0;
};

}  // namespace rankfold::python

template <>
struct rankfold::Codec<rankfold::python::Term> {
  using Held = python::Held;
  static constexpr unsigned kHasKeyNotes = 0x80;

  static std::size_t bound(const python::Term& term) {
    return 1 + (3 * kIntegerBound) + term.encoding.size() + term.key_notes.size();
  }

  template <Form>
  [[gnu::always_inline]] static char* put(char* out, const python::Term& term) {
    const bool has_key_notes = !term.key_notes.empty();
    *out++ = static_cast<char>(static_cast<unsigned>(term.held) | (has_key_notes ? kHasKeyNotes : 0));
    if (has_key_notes) out = encode<Form::kValue>(out, term.key_notes);
    if (term.held == Held::kInteger || term.held == Held::kBool) return put_signed(out, term.word);
    if (term.held == Held::kFloat) return store(out, term.word);
    return term.held == Held::kNothing
               ? out
               : encode<Form::kValue>(out, term.encoding.ordered, term.encoding.notes);
  }

  template <Form>
  [[gnu::always_inline]] static python::Term get(Decoder& in) {
    const unsigned first = static_cast<std::uint8_t>(*in.at++);
    python::Term term{static_cast<Held>(first & ~kHasKeyNotes)};
    if ((first & kHasKeyNotes) != 0) term.key_notes = decode<Form::kValue, std::string_view>(in);
    if (term.held == Held::kInteger || term.held == Held::kBool) {
      term.word = get_signed(in.at);
    } else if (term.held == Held::kFloat) {
      term.word = load<std::int64_t>(in.take(sizeof term.word).data());
    } else if (term.held != Held::kNothing) {
      term.encoding = decode_as<Form::kValue, python::Encoding, std::string_view, std::string_view>(in);
    }
    return term;
  }
};

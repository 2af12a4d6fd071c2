#include "binding/datasets/sums.h"

#include <algorithm>
#include <array>
#include <vector>

#include "binding/datasets/classes.h"

namespace rankfold::python {
namespace {

// The digits that hold the number. The two after them are for infinities.
constexpr std::size_t kSumDigits = ExactSum::kDigits - 2;

// Most of an ExactSum is zeros below its digits, and the sign above them.
std::string pack_floats(const ExactSum& sum) {
  const auto digits = sum.digits();
  std::size_t first = 0;
  while (first < kSumDigits && digits[first] == 0) ++first;
  std::size_t end = kSumDigits;
  while (end > first + 1 && digits[end - 2] == digits[kSumDigits - 1]) --end;
  std::string bytes(3 + (sizeof(std::uint32_t) * (end - first)), '\0');
  char* out = bytes.data();
  for (const std::uint64_t small : {first, digits[kSumDigits], digits[kSumDigits + 1]})
    *out++ = static_cast<char>(small);
  for (std::size_t i = first; i < end; ++i) out = store(out, static_cast<std::uint32_t>(digits[i]));
  return bytes;
}

ExactSum unpack_floats(std::string_view bytes) {
  std::array<std::uint64_t, ExactSum::kDigits> digits{};
  digits[kSumDigits] = static_cast<std::uint8_t>(bytes[1]);
  digits[kSumDigits + 1] = static_cast<std::uint8_t>(bytes[2]);
  for (std::size_t i = static_cast<std::uint8_t>(bytes[0]), at = 3; i < kSumDigits; ++i) {
    digits[i] = load<std::uint32_t>(bytes.data() + at);
    at = std::min(at + sizeof(std::uint32_t), bytes.size() - sizeof(std::uint32_t));
  }
  return ExactSum::from_digits(digits);
}

template <class F>
void for_each_term(std::string_view terms, F f) {
  for (Decoder in(terms); in.at != in.end;) f(decode<Form::kValue, Term>(in));
}

// Whether a + b needs no rounding, by Knuth's TwoSum.
bool adds_exactly(double a, double b) {
  const double sum = a + b;
  const double part_of_b = sum - a;
  return (a - (sum - part_of_b)) + (b - part_of_b) == 0;
}

void add_integer_exactly(ExactSum& sum, py::object integer) {
  while (PyObject_IsTrue(integer.ptr()) == 1) {
    const double part = PyFloat_AS_DOUBLE(owned(PyNumber_Float(integer.ptr())).ptr());
    sum += part;
    integer = integer - owned(PyLong_FromDouble(part));
  }
}

// Python would round a sum of Decimals to 28 digits, in a way that depends on their order.
py::object add_objects(const py::object& a, const py::object& b) {
  const auto is_exact = [](const py::object& value) {
    return PyLong_Check(value.ptr()) || py::isinstance(value, decimal_class());
  };
  if ((PyLong_Check(a.ptr()) && PyLong_Check(b.ptr())) || !is_exact(a) || !is_exact(b)) return a + b;
  static const py::handle add = [] {
    constexpr int kMostDigits = 1'000'000;
    const py::object context = imported("decimal", "Context")(py::arg("prec") = kMostDigits);
    context.attr("traps")[imported("decimal", "Inexact")] = true;
    return py::object(context.attr("add")).release();
  }();
  return add(a, b);
}

py::object join_pieces(std::string_view terms) {
  std::vector<Encoding> pieces;
  for_each_term(terms, [&](const Term& term) { pieces.push_back(term.encoding); });
  std::ranges::sort(pieces, {}, [](const Encoding& piece) { return std::pair(piece.ordered, piece.notes); });
  py::object first = decode_value(pieces.front());
  if (pieces.size() == 1) return first;
  // The pieces are sorted by type, so this raises Python's own error if there are two.
  if (pieces.front().ordered.front() != pieces.back().ordered.front())
    return first + decode_value(pieces.back());
  const bool is_string = PyUnicode_Check(first.ptr()) || PyBytes_Check(first.ptr());
  py::list all;
  for (const Encoding& piece : pieces) {
    is_string ? all.append(decode_value(piece))
              : void(owned(PySequence_InPlaceConcat(all.ptr(), decode_value(piece).ptr())));
  }
  if (is_string) return py::type::handle_of(first)().attr("join")(all);
  return PyTuple_Check(first.ptr()) ? owned(PyList_AsTuple(all.ptr())) : py::object(all);
}

}  // namespace

Term SumInputs::of_other(PyObject* value) {
  if (PyBool_Check(value)) return {Held::kBool, value == Py_True ? 1 : 0};
  const PyNumberMethods* const methods = Py_TYPE(value)->tp_as_number;
  const bool is_plain_tuple = PyTuple_Check(value) && (methods == nullptr || methods->nb_add == nullptr);
  if (PyUnicode_CheckExact(value) || PyBytes_CheckExact(value) || PyList_CheckExact(value) || is_plain_tuple)
    return {Held::kPiece, 0, pieces_(value)};
  if (class_info(value).kind == ClassInfo::Kind::kNumpyNumber) return (*this)(plain_number(value).ptr());
  return {Held::kObject, 0, values_(value)};
}

void SumRules::add_slowly(FoldState& state, const Term& term) {
  if (state.held == Held::kFloat && term.held == Held::kFloat && adds_exactly(state.real(), term.real())) {
    state.word = std::bit_cast<std::int64_t>(state.real() + term.real());
    return;
  }
  // Once there are two terms, a bool is an integer.
  if (state.held == Held::kBool) {
    state.held = Held::kInteger;
    return add(state, term);
  }
  if (term.held == Held::kBool) return add(state, {Held::kInteger, term.word});
  if (state.held != Held::kTerms) {
    bytes_ += sizeof(Parts);
    Parts& parts = parts_.emplace_back();
    add_to_parts(parts, {state.held, state.word});
    state.held = Held::kTerms;
    state.word = std::ssize(parts_) - 1;
  }
  add_to_parts(parts_[static_cast<std::size_t>(state.word)], term);
}

void SumRules::add_to_parts(Parts& parts, const Term& term) {
  switch (term.held) {
    case Held::kNothing:
      break;
    case Held::kInteger:
    case Held::kBool:
    case Held::kLargeInteger:
      add_in_python(parts.integers, term);
      break;
    case Held::kFloat:
      floats_of(parts) += term.real();
      break;
    case Held::kFloats:
      floats_of(parts) += unpack_floats(term.encoding.ordered);
      break;
    case Held::kObject:
      add_in_python(parts.others, term);
      break;
    case Held::kPiece:
      bytes_ -= parts.pieces.capacity();
      parts.pieces.add(Term{Held::kPiece, 0, term.encoding});
      bytes_ += parts.pieces.capacity();
      check_record_size(memory_, parts.pieces.size());
      break;
    case Held::kTerms:
      for_each_term(term.encoding.ordered, [&](const Term& part) { add_to_parts(parts, part); });
      break;
  }
}

void SumRules::add_in_python(FoldState& state, const Term& term) {
  if (state.held == Held::kNothing) return shelf_.start(state, term);
  shelf_.set(state, add_objects(shelf_.get(state), value_of(term)), term);
}

ExactSum& SumRules::floats_of(Parts& parts) {
  if (!parts.floats) {
    parts.floats = std::make_unique<ExactSum>();
    bytes_ += sizeof(ExactSum) + 16;
  }
  return *parts.floats;
}

Term SumRules::term(const FoldState& state) {
  if (state.held != Held::kTerms) return {state.held, state.word};
  const Parts& parts = parts_[static_cast<std::size_t>(state.word)];
  encoded_.shorten(0);
  encoded_.append(parts.pieces.view());
  if (parts.floats) encoded_.add(Term{Held::kFloats, 0, {pack_floats(*parts.floats), {}}});
  if (parts.others.held != Held::kNothing) encoded_.add(shelf_.term(parts.others));
  if (parts.integers.held != Held::kNothing) {
    Term integers = shelf_.term(parts.integers);
    if (integers.held == Held::kObject) integers.held = Held::kLargeInteger;
    encoded_.add(integers);
  }
  return {Held::kTerms, 0, {encoded_.view(), {}}};
}

void SumRules::clear() {
  parts_.clear();
  shelf_.clear();
  bytes_ = 0;
}

py::object SumRules::result(const Term& term) {
  if (term.held != Held::kTerms) return value_of(term);
  Parts parts;
  add_to_parts(parts, term);
  py::object sum;
  const auto include = [&](const py::object& part) { sum = sum ? add_objects(sum, part) : part; };
  if (parts.integers.held != Held::kNothing) sum = shelf_.get(parts.integers);
  if (parts.floats) {
    if (sum) add_integer_exactly(*parts.floats, sum);
    sum = py::float_(parts.floats->value());
  }
  if (parts.pieces.size() > 0) include(join_pieces(parts.pieces.view()));
  if (parts.others.held != Held::kNothing) include(shelf_.get(parts.others));
  clear();
  return sum;
}

}  // namespace rankfold::python

#include <algorithm>
#include <cmath>

#include "binding/datasets/classes.h"
#include "binding/datasets/encoding.h"
#include "binding/datasets/groups.h"
#include "rankfold/base/error.h"
#include "rankfold/base/hash.h"

namespace rankfold::python {
namespace {

constexpr std::int64_t kFirstLarge = std::int64_t{1} << 62;
constexpr int kDeepestNesting = 100;

// The value may well contain itself.
struct TooDeep : std::exception {};

[[noreturn]] void refuse_as_key(PyObject* value) {
  const auto remedy = [&] {
    if (PyList_Check(value)) return "Use tuple(...) of it.";
    if (PyAnySet_Check(value)) return "Use tuple(sorted(...)) of it.";
    if (PyDict_Check(value)) return "Use tuple(sorted(....items())) of it.";
    return py::hasattr(value, "isoformat") ? "Use its isoformat()." : "Convert it to one of these.";
  };
  throw_python(PyExc_TypeError,
               "a value of type " + type_name(value) +
                   " cannot be a key, or a part of one. Keys are None, bool, int, float, Decimal, str, "
                   "bytes and tuples of them. " +
                   remedy());
}

bool has_own_attributes(PyObject* value) {
  if (Py_TYPE(value)->tp_dictoffset == 0) return false;
  return py::len(py::getattr(value, "__dict__", py::tuple())) > 0;
}

py::object pickle_of(PyObject* value) {
  static const py::handle dumps = imported("pickle", "dumps");
  return dumps(py::handle(value), kPickleProtocol);
}

}  // namespace

void check_record_size(const Memory& memory, std::size_t size) {
  if (size > memory.longest_record()) throw Error("a record " + memory.record_refusal(size));
}

Encoding ValueEncoder::operator()(PyObject* value) {
  ordered_.shorten(0);
  notes_.shorten(0);
  try {
    put(value, 0);
  } catch (const TooDeep&) {
    if (purpose_ == Purpose::kKey)
      throw_python(PyExc_ValueError, "a key has tuples nested over 100 deep. Flatten it.");
    ordered_.shorten(0);
    notes_.shorten(0);
    if (purpose_ != Purpose::kContents) put_pickled(value);
  }
  if (direction_ == Direction::kDescending) ordered_.flip_from(0);
  const Encoding encoding{ordered_.view(), notes_.view()};
  if (memory_ != nullptr && encoding.size() > kKiB) check_record_size(*memory_, encoding.size());
  return encoding;
}

void ValueEncoder::put(PyObject* value, int depth) {
  if (PyUnicode_CheckExact(value)) {
    put_text(value);
  } else if (PyLong_CheckExact(value)) {
    put_integer(value);
  } else if (PyTuple_CheckExact(value)) {
    put_items(Tag::kTuple, value, depth);
  } else if (PyFloat_CheckExact(value)) {
    put_float(PyFloat_AS_DOUBLE(value));
  } else if (value == Py_None) {
    put_tag(Tag::kNone);
  } else if (PyBool_Check(value)) {
    add_note(ordered_.size(), Note::kBool);
    put_small_integer(value == Py_True ? 1 : 0);
  } else if (PyBytes_CheckExact(value)) {
    put_string(Tag::kBytes, view_of_bytes(value));
  } else if (PyList_CheckExact(value) && purpose_ != Purpose::kKey) {
    put_items(Tag::kList, value, depth);
  } else {
    put_rare(borrowed(value).ptr(), depth);
  }
}

void ValueEncoder::put_rare(PyObject* value, int depth) {
  if (depth > kDeepestNesting) throw TooDeep();
  const std::size_t offset = ordered_.size();
  const std::size_t notes_before = notes_.size();
  const ClassInfo::Kind kind = class_info(value).kind;
  if (kind == ClassInfo::Kind::kNamedTuple && !has_own_attributes(value)) {
    add_note(offset, Note::kNamedTuple, class_info(value).name);
    put_items(Tag::kTuple, value, depth);
  } else if (kind == ClassInfo::Kind::kNumpyNumber) {
    const py::object number = plain_number(value);
    put(number.ptr(), depth);
    notes_.shorten(notes_before);
    const bool is_minus_zero = PyFloat_Check(number.ptr()) && PyFloat_AS_DOUBLE(number.ptr()) == 0 &&
                               std::signbit(PyFloat_AS_DOUBLE(number.ptr()));
    add_note(offset, Note::kNumpy, class_info(value).name + (is_minus_zero ? "-" : ""));
  } else if (is_descending(value)) {
    put_tag(Tag::kDescending);
    put(py::handle(value).cast<const DescendingValue&>().value.ptr(), depth + 1);
    ordered_.flip_from(offset + 1);
  } else if (put_as_base_class(value, depth)) {
    notes_.shorten(notes_before);
    if (purpose_ != Purpose::kContents)
      add_note(offset, Note::kPickle, view_of_bytes(pickle_of(value).ptr()));
  } else if (purpose_ == Purpose::kKey) {
    refuse_as_key(value);
  } else if (is_group(value)) {
    put_tag(Tag::kList);
    for_each_item(value, [&](PyObject* item) {
      put(item, depth + 1);
      if (memory_ != nullptr && ordered_.size() + notes_.size() > memory_->longest_record()) {
        // The refusal names a budget, so it needs the size of the whole group.
        check_record_size(*memory_, ordered_.size() + notes_.size() + unread_bytes_of_group(value));
      }
    });
    put_tag(Tag::kEnd);
  } else if (purpose_ == Purpose::kContents) {
    put_contents(value, depth + 1);
  } else {
    put_pickled(value);
  }
}

// For a subclass of a type that can be a key, such as an IntEnum, and for a Decimal as a key.
bool ValueEncoder::put_as_base_class(PyObject* value, int depth) {
  if (PyUnicode_Check(value)) {
    put_text(value);
  } else if (PyLong_Check(value)) {
    put_integer(owned(PyLong_Type.tp_as_number->nb_int(value)).ptr());
  } else if (PyFloat_Check(value)) {
    put_float(PyFloat_AS_DOUBLE(value));
  } else if (PyBytes_Check(value)) {
    put_string(Tag::kBytes, view_of_bytes(value));
  } else if (PyTuple_Check(value)) {
    put_items(Tag::kTuple, value, depth);
  } else if (purpose_ == Purpose::kKey && py::isinstance(value, decimal_class())) {
    put_decimal(value);
  } else {
    return false;
  }
  return true;
}

void ValueEncoder::put_small_integer(std::int64_t value) {
  ordered_.set_end(put_signed(store(ordered_.room(1 + kIntegerBound), Tag::kNumber), 2 * value));
}

void ValueEncoder::put_integer(PyObject* value) {
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (overflow == 0 && small >= -kFirstLarge && small < kFirstLarge) return put_small_integer(small);

  const bool is_negative = overflow == 0 ? small < 0 : overflow < 0;
  put_tag(is_negative ? Tag::kLargeNegative : Tag::kLargePositive);
  const std::size_t offset = ordered_.size();
  const py::object magnitude = owned(PyNumber_Absolute(value));
  const std::uint64_t word = PyLong_AsUnsignedLongLong(magnitude.ptr());
  if (PyErr_Occurred() == nullptr) {
    ordered_.add(sizeof word);
    ordered_.set_end(store(ordered_.room(sizeof word), __builtin_bswap64(word)));
  } else {
    PyErr_Clear();
    const std::size_t size = divide_up(magnitude.attr("bit_length")().cast<std::size_t>(), 8);
    ordered_.add(view_of_bytes(magnitude.attr("to_bytes")(size, "big").ptr()));
  }
  if (is_negative) ordered_.flip_from(offset);
}

void ValueEncoder::put_float(double value) {
  if (std::isnan(value)) return put_tag(Tag::kNan);
  if (std::isinf(value)) return put_tag(value < 0 ? Tag::kMinusInfinity : Tag::kInfinity);
  const double floor = std::floor(value);
  if (floor != value) return put_fraction(static_cast<std::int64_t>(floor), value, Rest::kNothing);
  add_note(ordered_.size(), value == 0 && std::signbit(value) ? Note::kMinusZero : Note::kFloat);
  if (std::abs(value) < static_cast<double>(kFirstLarge))
    return put_small_integer(static_cast<std::int64_t>(value));
  put_integer(owned(PyLong_FromDouble(value)).ptr());
}

void ValueEncoder::put_fraction(std::int64_t floor, double value, Rest rest) {
  char* const out = store(ordered_.room(2 + kIntegerBound + sizeof value), Tag::kNumber);
  ordered_.set_end(store(encode<Form::kKey>(out, (2 * floor) + 1, value), rest));
}

// Among the integers and floats, where Python orders it.
void ValueEncoder::put_decimal(const py::handle& value) {
  constexpr int kLargestExponent = 1000;
  static const py::handle exactly = py::object(decimal_class().attr("from_float")).release();
  const double nearest = PyFloat_AS_DOUBLE(owned(PyNumber_Float(value.ptr())).ptr());
  const py::object exact = exactly(nearest);
  if (std::isnan(nearest) || exact.equal(value)) return put_float(nearest);

  const auto places = -value.attr("as_tuple")().attr("exponent").cast<std::int64_t>();
  if (std::abs(places) > kLargestExponent)
    throw_python(PyExc_ValueError, "a Decimal that is a key has an exponent beyond 1000. Round it.");
  const auto [numerator, denominator] =
      value.attr("as_integer_ratio")().cast<std::pair<py::int_, py::int_>>();
  const auto [floor, remainder] =
      owned(PyNumber_Divmod(numerator.ptr(), denominator.ptr())).cast<std::pair<py::int_, py::int_>>();
  if (remainder.equal(py::int_(0))) return put_integer(floor.ptr());
  if (floor < py::int_(-kFirstLarge) || floor >= py::int_(kFirstLarge))
    throw_python(PyExc_ValueError,
                 "a Decimal that is a key has a fraction, though it is beyond 2**62. Round it.");

  put_fraction(floor.cast<std::int64_t>(), exact < value ? nearest : std::nextafter(nearest, -HUGE_VAL),
               Rest::kDigits);
  const py::object fraction =
      (remainder * py::int_(10).attr("__pow__")(places)).attr("__floordiv__")(denominator);
  const auto digits = py::str(fraction).attr("zfill")(places).attr("rstrip")("0").cast<std::string>();
  ordered_.set_end(encode<Form::kKey>(ordered_.room(encoded_bound(digits)), digits));
}

void ValueEncoder::put_string(Tag tag, std::string_view bytes) {
  const auto zeros =
      bytes.size() < kKiB ? bytes.size() : static_cast<std::size_t>(std::ranges::count(bytes, '\0'));
  ordered_.set_end(encode<Form::kKey>(store(ordered_.room(bytes.size() + zeros + 3), tag), bytes));
}

void ValueEncoder::put_text(PyObject* text) {
  if (PyUnicode_IS_COMPACT_ASCII(text)) return put_string(Tag::kText, ascii_of(text));
  put_string(Tag::kText, view_of_bytes(utf8_of(text).ptr()));
}

void ValueEncoder::put_items(Tag tag, PyObject* sequence, int depth) {
  if (depth > kDeepestNesting) throw TooDeep();
  put_tag(tag);
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(sequence); ++i)
    put(PySequence_Fast_GET_ITEM(sequence, i), depth + 1);
  put_tag(Tag::kEnd);
}

void ValueEncoder::put_pickled(PyObject* value) {
  add_note(ordered_.size(), Note::kPickle, view_of_bytes(pickle_of(value).ptr()));
  if (purpose_ != Purpose::kSortedValue) return put_string(Tag::kPickled, "");
  // The start of the contents gives a natural order, and their hash tells the rest apart.
  constexpr std::size_t kKeptContents = 64;
  ValueEncoder encoder(Purpose::kContents, nullptr);
  const std::string_view contents = encoder(value).ordered;
  std::string summary(contents.substr(0, kKeptContents));
  if (contents.size() > kKeptContents) summary += std::to_string(hash_bytes(contents));
  put_string(Tag::kPickled, summary);
}

// What pickle would store, but with sets and dicts in order, and with a shared part repeated.
void ValueEncoder::put_contents(PyObject* value, int depth) {
  constexpr std::size_t kLongestContents = 8 * kMiB;
  if (ordered_.size() > kLongestContents) throw TooDeep();
  put_tag(Tag::kPickled);
  if (PyAnySet_Check(value)) return put_in_order(value, depth);
  if (PyDict_Check(value)) return put_in_order(owned(PyDict_Items(value)).ptr(), depth);
  if (PyType_Check(value) || PyFunction_Check(value) || PyCFunction_Check(value))
    return put(py::handle(value).attr("__name__").ptr(), depth);

  const py::object parts = reduction_of(value);
  if (!PyTuple_Check(parts.ptr())) return put(parts.ptr(), depth);
  for (const py::handle part : parts)
    put(PyIter_Check(part.ptr()) != 0 ? owned(PySequence_List(part.ptr())).ptr() : part.ptr(), depth);
}

void ValueEncoder::put_in_order(PyObject* iterable, int depth) {
  const std::size_t offset = ordered_.size();
  std::vector<std::string> items;
  for_each_item(iterable, [&](PyObject* item) {
    const std::size_t start = ordered_.size();
    put(item, depth);
    items.emplace_back(ordered_.view().substr(start));
  });
  std::ranges::sort(items);
  ordered_.shorten(offset);
  for (const std::string& item : items) ordered_.append(item);
  put_tag(Tag::kEnd);
}

void ValueEncoder::add_note(std::size_t offset, Note note, std::string_view bytes) {
  notes_.add(offset + 1, note, bytes.size());
  notes_.append(bytes);
}

}  // namespace rankfold::python

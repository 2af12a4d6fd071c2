#include <limits>

#include "binding/datasets/classes.h"
#include "binding/datasets/encoding.h"

namespace rankfold::python {
namespace {

class ValueDecoder {
 public:
  explicit ValueDecoder(Encoding encoding)
      : in_(encoding.ordered), start_(encoding.ordered.data()), notes_(encoding.notes) {
    find_next_note();
  }

  py::object take() { return offset() + 1 == next_note_ ? take_noted() : take_plain(); }

  // Flips a copy of all that is left, since only decoding finds the value's end.
  py::object take_flipped() {
    ByteString copy;
    copy.append({in_.at, in_.end});
    copy.flip_from(0);
    const Decoder outer(std::string_view(in_.at, in_.end));
    const char* const outer_start = start_;
    const std::size_t outer_skipped = std::exchange(skipped_, offset());
    in_.at = start_ = copy.view().data();
    in_.end = start_ + copy.size();
    py::object value = take();
    in_.at = outer.at + (in_.at - start_);
    in_.end = outer.end;
    start_ = outer_start;
    skipped_ = outer_skipped;
    return value;
  }

 private:
  std::size_t offset() const { return skipped_ + static_cast<std::size_t>(in_.at - start_); }
  void find_next_note() { next_note_ = notes_.at == notes_.end ? 0 : get_unsigned(notes_.at); }
  bool takes_end() {
    if (static_cast<Tag>(*in_.at) != Tag::kEnd) return false;
    ++in_.at;
    return true;
  }

  py::object take_plain() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    switch (static_cast<Tag>(*in_.at++)) {
      case Tag::kNumber: {
        const std::int64_t twice = get_signed(in_.at);
        if (twice % 2 == 0) return owned(PyLong_FromLongLong(twice / 2));
        const auto value = decode<Form::kKey, double>(in_);
        if (static_cast<Rest>(*in_.at++) == Rest::kDigits) decode<Form::kKey, std::string_view>(in_);
        return owned(PyFloat_FromDouble(value));
      }
      case Tag::kText:
        return text_from(decode<Form::kKey, std::string_view>(in_));
      case Tag::kTuple:
        return take_tuple();
      case Tag::kList:
        return take_rest_of(py::list());
      case Tag::kBytes: {
        const auto bytes = decode<Form::kKey, std::string_view>(in_);
        return py::bytes(bytes.data(), bytes.size());
      }
      case Tag::kMinusInfinity:
        return py::float_(-kInfinity);
      case Tag::kInfinity:
        return py::float_(kInfinity);
      case Tag::kNan:
        return py::float_(std::numeric_limits<double>::quiet_NaN());
      case Tag::kLargePositive:
        return take_magnitude(0);
      case Tag::kLargeNegative:
        return owned(PyNumber_Negative(take_magnitude(~std::uint64_t{0}).ptr()));
      case Tag::kDescending:
        return py::cast(DescendingValue{take_flipped()});
      case Tag::kPickled:
        decode<Form::kKey, std::string_view>(in_);
        break;
      case Tag::kNone:
      case Tag::kEnd:
        break;
    }
    return py::none();
  }

  py::object take_magnitude(std::uint64_t flip) {
    const std::string_view bytes = in_.take(get_unsigned(in_.at, 0, flip));
    if (bytes.size() == sizeof flip)
      return owned(PyLong_FromUnsignedLongLong(load_big_endian(bytes.data()) ^ flip));
    ByteString copy;
    copy.append(bytes);
    if (flip != 0) copy.flip_from(0);
    return py::type::handle_of(py::int_())
        .attr("from_bytes")(py::bytes(copy.view().data(), copy.size()), "big");
  }

  py::object take_tuple() {
    std::array<py::object, 8> items;
    std::size_t count = 0;
    while (!takes_end()) {
      if (count == items.size()) {
        py::list list;
        for (const py::object& item : items) list.append(item);
        return owned(PyList_AsTuple(take_rest_of(std::move(list)).ptr()));
      }
      items[count++] = take();
    }
    py::object tuple = owned(PyTuple_New(static_cast<Py_ssize_t>(count)));
    for (std::size_t i = 0; i < count; ++i)
      PyTuple_SET_ITEM(tuple.ptr(), static_cast<Py_ssize_t>(i), items[i].release().ptr());
    return tuple;
  }

  py::object take_rest_of(py::object list) {
    while (!takes_end()) {
      if (PyList_Append(list.ptr(), take().ptr()) != 0) throw_raised();
    }
    return list;
  }

  py::object take_noted() {
    const auto note = decode<Form::kValue, Note>(notes_);
    const std::string_view bytes = note >= Note::kNumpy ? decode<Form::kValue, std::string_view>(notes_) : "";
    find_next_note();
    py::object plain = take_plain();
    switch (note) {
      case Note::kMinusZero:
        return py::float_(-0.0);
      case Note::kFloat:
        return owned(PyNumber_Float(plain.ptr()));
      case Note::kBool:
        return py::bool_(PyObject_IsTrue(plain.ptr()) == 1);
      case Note::kNumpy: {
        const bool is_float = std::string_view("efd").find(bytes.front()) != std::string_view::npos;
        if (is_float) plain = bytes.size() > 1 ? py::float_(-0.0) : owned(PyNumber_Float(plain.ptr()));
        return numpy_class(bytes.front())(plain);
      }
      case Note::kNamedTuple: {
        const py::object type = named_tuple_class(bytes);
        return owned(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()),
                                         tuple_of(std::move(plain)).ptr(), nullptr));
      }
      case Note::kPickle:
        break;
    }
    static const py::handle loads = imported("pickle", "loads");
    return loads(py::bytes(bytes.data(), bytes.size()));
  }

  Decoder in_;
  const char* start_;
  std::size_t skipped_ = 0;  // The offset of `start_` in the ordered part.
  Decoder notes_;
  std::size_t next_note_ = 0;  // Its offset plus one, or 0 if there is none.
};

}  // namespace

py::object decode_value(Encoding encoding, Direction direction) {
  ValueDecoder decoder(encoding);
  return direction == Direction::kAscending ? decoder.take() : decoder.take_flipped();
}

}  // namespace rankfold::python

// How Python values become bytes.
//
// An encoding has two parts. The *ordered* part is the same for values that Python calls equal, and orders
// as they do. The *notes* hold what that leaves out: that this 1 was True, that this tuple was a named one,
// or the pickle of a value that has no ordered form. A key is the ordered part alone, and its notes travel
// with its value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "binding/datasets/calls.h"
#include "rankfold/base/memory.h"
#include "rankfold/record/codec.h"

namespace rankfold::python {

// The first byte of each value in the ordered part.
enum class Tag : std::uint8_t {
  kEnd,  // Of a tuple or list.
  kNone,
  kMinusInfinity,
  kLargeNegative,  // As kLargePositive, with every bit flipped.
  kNumber,         // Twice its floor, plus one if it has a fraction; and then, if so, a double and a Rest.
  kLargePositive,  // From 2^62 on: the number of its bytes, and those from the highest down.
  kInfinity,
  kNan,
  kText,  // UTF-8, with surrogates encoded like any other code point.
  kBytes,
  kTuple,
  kList,
  kDescending,  // Another value, with every bit flipped.
  kPickled,     // Escaped bytes that only serve to order it.
};

// What a fraction has beyond the greatest double that is not above it. Only a Decimal can have more.
enum class Rest : std::uint8_t {
  kNothing,
  kDigits,  // All those after the point follow, as text.
};

// A note is the offset of its value's tag plus one, one of these, and a size and bytes from kNumpy on.
enum class Note : std::uint8_t {
  kMinusZero,
  kFloat,
  kBool,
  kNumpy,       // The character of its dtype, and whether it is -0.
  kNamedTuple,  // As ClassInfo has it.
  kPickle,
};

struct Encoding {
  std::string_view ordered;
  std::string_view notes;

  std::size_t size() const { return ordered.size() + notes.size(); }
};

// A string that is followed by padding, and is written through a pointer.
class ByteString {
 public:
  char* room(std::size_t size) {
    if (bytes_.size() < size_ + size + kPadding) grow(size);
    return bytes_.data() + size_;
  }
  void set_end(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }
  void append(std::string_view bytes) { set_end(copy_bytes(room(bytes.size()), bytes)); }
  template <class... Ts>
  void add(const Ts&... values) {
    set_end(encode<Form::kValue>(room(encoded_bound(values...)), values...));
  }
  void shorten(std::size_t size) { size_ = size; }
  // Reverses the order of what starts at `offset`.
  void flip_from(std::size_t offset) {
    for (; offset < size_; ++offset) bytes_[offset] = static_cast<char>(~bytes_[offset]);
  }

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return bytes_.capacity(); }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  [[gnu::noinline]] void grow(std::size_t size) { bytes_.resize(size_ + (size_ / 2) + size + kPadding); }

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

enum class Purpose : std::uint8_t {
  kKey,          // Whatever has no ordered form is refused.
  kValue,        // It is pickled.
  kSortedValue,  // Likewise, and ordered by its contents. A pickle's bytes vary with hashes and identities.
  kContents,     // Those contents, which are never decoded.
};

enum class Direction : std::uint8_t { kAscending, kDescending };

class ValueEncoder {
 public:
  // With a `memory`, it refuses a value that is too long for a record.
  ValueEncoder(Purpose purpose, const Memory* memory, Direction direction = Direction::kAscending)
      : purpose_(purpose), memory_(memory), direction_(direction) {}

  // The result lasts until the next call.
  Encoding operator()(PyObject* value);

 private:
  void put(PyObject* value, int depth);
  void put_rare(PyObject* value, int depth);
  bool put_as_base_class(PyObject* value, int depth);
  void put_tag(Tag tag) { ordered_.set_end(store(ordered_.room(1), tag)); }
  void put_small_integer(std::int64_t value);
  void put_integer(PyObject* value);
  void put_float(double value);
  void put_fraction(std::int64_t floor, double value, Rest rest);
  void put_decimal(const py::handle& value);
  void put_string(Tag tag, std::string_view bytes);
  void put_text(PyObject* text);
  void put_items(Tag tag, PyObject* sequence, int depth);
  void put_pickled(PyObject* value);
  void put_contents(PyObject* value, int depth);
  void put_in_order(PyObject* iterable, int depth);
  void add_note(std::size_t offset, Note note) { notes_.add(offset + 1, note); }
  void add_note(std::size_t offset, Note note, std::string_view bytes);

  Purpose purpose_;
  const Memory* memory_;
  Direction direction_;
  ByteString ordered_;
  ByteString notes_;
};

// Both parts are followed by padding.
py::object decode_value(Encoding encoding, Direction direction = Direction::kAscending);

// Throws if a record of this size is too long for the budget.
void check_record_size(const Memory& memory, std::size_t size);

// The fields of a RecordStore's records. Bytes that are stored as they are:
struct Verbatim {
  std::string_view bytes;
};
// Notes and then their size, so that they are taken off from the end:
struct TrailingNotes {
  static constexpr std::size_t kLong = 255;

  std::string_view bytes;

  static std::string_view take(std::string_view& stored) {
    std::size_t size = static_cast<std::uint8_t>(stored.back());
    stored.remove_suffix(1);
    if (size == kLong) {
      stored.remove_suffix(sizeof size);
      size = load<std::size_t>(stored.data() + stored.size());
    }
    stored.remove_suffix(size);
    return {stored.data() + stored.size(), size};
  }
};

// Of a Verbatim ordered part and its TrailingNotes.
inline py::object decode_stored(std::string_view stored) {
  const std::string_view notes = TrailingNotes::take(stored);
  return decode_value({stored, notes});
}

}  // namespace rankfold::python

template <>
struct rankfold::Codec<rankfold::python::Verbatim> {
  static std::size_t bound(python::Verbatim field) { return field.bytes.size(); }
  template <Form>
  static char* put(char* out, python::Verbatim field) {
    return copy_bytes(out, field.bytes);
  }
};

template <>
struct rankfold::Codec<rankfold::python::TrailingNotes> {
  static std::size_t bound(python::TrailingNotes notes) { return notes.bytes.size() + kIntegerBound; }
  template <Form>
  static char* put(char* out, python::TrailingNotes notes) {
    const std::size_t size = notes.bytes.size();
    out = copy_bytes(out, notes.bytes);
    if (size >= python::TrailingNotes::kLong) out = store(out, size);
    return store(out, static_cast<std::uint8_t>(std::min(size, python::TrailingNotes::kLong)));
  }
};

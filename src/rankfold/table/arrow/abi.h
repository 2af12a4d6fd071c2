// The structs of Arrow's C data interface and C stream interface, whose layout is fixed by
// https://arrow.apache.org/docs/format/CDataInterface.html and CStreamInterface.html. The guards are those
// that the specification asks for, so a program may include Arrow's own header too.
#pragma once

#include <cstdint>
#include <utility>

extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif
}

namespace rankfold::arrow {

// The key of a field's metadata that names its extension type.
inline constexpr const char* kExtensionKey = "ARROW:extension:name";

// Holds one of these structs, and releases it once, unless someone has moved it away.
template <class Struct>
class Owned {
 public:
  Owned() = default;
  // Moves it, which leaves `from` marked as released.
  explicit Owned(Struct* from) : held_(*from) { from->release = nullptr; }
  Owned(Owned&& other) noexcept : Owned(&other.held_) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  ~Owned() {
    if (*this) held_.release(&held_);
  }

  explicit operator bool() const { return held_.release != nullptr; }
  Struct* get() { return &held_; }
  const Struct& operator*() const { return held_; }
  const Struct* operator->() const { return &held_; }
  // The caller is to release the result.
  Struct give_away() { return std::exchange(held_, Struct{}); }

 private:
  Struct held_{};
};

}  // namespace rankfold::arrow

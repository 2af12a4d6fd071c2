// Puts the parts of a sketch into bytes, and takes them off the front again.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"

namespace rankfold::packing {

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(bytes_of_one(value));
}

template <class Sketch>
std::string encoded(const Sketch& sketch) {
  std::string bytes(sketch.encoded_size(), '\0');
  sketch.encode(bytes.data());
  return bytes;
}

inline std::string_view take(std::string_view& bytes, std::size_t size) {
  if (bytes.size() < size) throw Error("the sketch is cut short");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <class T>
T take(std::string_view& bytes) {
  return load<T>(take(bytes, sizeof(T)).data());
}

template <class T>
void take_into(std::string_view& bytes, std::span<T> values) {
  take(bytes, values.size_bytes()).copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
}

}  // namespace rankfold::packing

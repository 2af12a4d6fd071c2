// HDF5 files of attributes and one-dimensional datasets. Failures are Errors that name the file. Nothing
// here locks a file, and none holds a time stamp, so equal contents give equal bytes. Nothing here is
// collective either: ArrayFile is how ranks write a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "rankfold/base/error.h"

namespace rankfold {

// A call of the HDF5 library failed.
class Hdf5Error : public Error {
 public:
  Hdf5Error(const std::string& message, std::string cause) : Error(message), cause_(std::move(cause)) {}

  // In the library's or the system's words.
  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

// The type of a dataset's elements. Numbers are converted when the file holds another type than is asked for.
struct Hdf5Type {
  enum class Kind : uint8_t { kUnsigned, kSigned, kFloat, kText, kBoolean, kOther };

  Kind kind = Kind::kOther;
  size_t bytes = 0;  // 0 for text of variable length

  template <typename T>
    requires std::is_arithmetic_v<T>
  static constexpr Hdf5Type of() {
    if (std::is_floating_point_v<T>) return {Kind::kFloat, sizeof(T)};
    return {std::is_signed_v<T> && !std::is_same_v<T, char> ? Kind::kSigned : Kind::kUnsigned, sizeof(T)};
  }
  // UTF-8, padded with zero bytes to `width`.
  static constexpr Hdf5Type text(size_t width) { return {Kind::kText, width}; }
  // As h5py has them: an enumeration of FALSE and TRUE in a byte.
  static constexpr Hdf5Type boolean() { return {Kind::kBoolean, 1}; }

  bool is_integer() const { return kind == Kind::kSigned || kind == Kind::kUnsigned; }
  bool is_number() const { return is_integer() || kind == Kind::kFloat; }
  bool operator==(const Hdf5Type&) const = default;
};

using Hdf5Value = std::variant<int64_t, uint64_t, double, std::string>;

struct Hdf5State;
struct Hdf5Source;

// A dataset of an open file. Reads are of any size. It takes little memory until it is first read.
class Hdf5Dataset {
 public:
  uint64_t size() const { return size_; }
  Hdf5Type type() const { return type_; }

  template <typename T>
  void read(uint64_t first, std::span<T> values) const {
    read(first, values.size(), Hdf5Type::of<T>(), values.data());
  }
  template <typename T>
  std::vector<T> read_all() const {
    std::vector<T> values(size_);
    read(0, std::span(values));
    return values;
  }

  void read(uint64_t first, uint64_t count, Hdf5Type type, void* values) const;
  // Text of fixed or variable length, without its padding. Nothing if it is of variable length, and has more
  // than `most_bytes`.
  std::optional<std::vector<std::string>> read_text(uint64_t first, uint64_t count,
                                                    size_t most_bytes = ~size_t{0}) const;
  // If the elements are compounds: each member's name, and the member as a dataset to read.
  std::vector<std::pair<std::string, Hdf5Dataset>> members() const;

  // A compressed chunk is decoded whole, and the latest is kept. This is its size, or else 0.
  size_t chunk_bytes() const;
  // Gives up the memory that reading has taken. The next read opens the dataset again.
  void rest() const;
  // The members of a compound share one dataset, and so its chunk.
  bool is_stored_with(const Hdf5Dataset& other) const { return source_ == other.source_; }

 private:
  friend class Hdf5File;
  Hdf5Dataset(std::shared_ptr<Hdf5State> file, std::string name);

  // `type` is an identifier of the library.
  void read_as(uint64_t first, uint64_t count, int64_t type, void* values) const;

  std::shared_ptr<Hdf5Source> source_;
  std::string member_;  // empty for whole elements
  unsigned member_number_ = 0;
  uint64_t size_ = 0;
  Hdf5Type type_;
};

// Objects are named by paths such as "sketches/0/bits"; "/" is the file itself.
class Hdf5File {
 public:
  // Read-only. Any number of ranks may open one file, each by itself.
  static Hdf5File open(const std::string& path);
  // Replaces `path`. Messages call the file `shown_as`, since `path` is a temporary name.
  static Hdf5File create(const std::string& path, const std::string& shown_as);

  // Completes a created file. It does not sync. A created file that is destroyed without close() is not
  // valid.
  void close();

  // Makes the groups above `name` as needed. Returns the offset in the file at which the caller is to write
  // the elements, end to end; 0 if there are none.
  uint64_t create_dataset(const std::string& name, Hdf5Type type, uint64_t size);

  bool has(const std::string& name) const;
  bool is_group(const std::string& name) const;
  // False for a scalar and for a named type.
  bool holds_values(const std::string& name) const;
  // The names in a group: in order of creation where the file records it, else sorted.
  std::vector<std::string> children(const std::string& group = "/") const;
  Hdf5Dataset dataset(const std::string& name) const;

  void set_attribute(const std::string& name, const Hdf5Value& value, const std::string& object = "/");
  bool has_attribute(const std::string& name, const std::string& object = "/") const;
  // Of the kind kOther if it is absent or empty, or holds several texts.
  Hdf5Type attribute_type(const std::string& name, const std::string& object) const;
  // None if it is absent or holds no numbers. A long double holds any of them exactly.
  std::vector<long double> attribute_numbers(const std::string& name, const std::string& object) const;
  // T is int64_t, uint64_t, double or std::string.
  template <typename T>
  T attribute(const std::string& name, const std::string& object = "/") const {
    Hdf5Value value = T{};
    read_attribute(name, object, value);
    return std::get<T>(std::move(value));
  }

 private:
  explicit Hdf5File(std::shared_ptr<Hdf5State> state) : state_(std::move(state)) {}
  void create_group(const std::string& name);
  void read_attribute(const std::string& name, const std::string& object, Hdf5Value& value) const;

  std::shared_ptr<Hdf5State> state_;
};

}  // namespace rankfold

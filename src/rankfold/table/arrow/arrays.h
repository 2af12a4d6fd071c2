// Arrow arrays in memory of our own, and their way out through the C interface.
//
// What is exported shares the memory. It may be read and released on any thread, and after the job has ended.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/table/arrow/abi.h"

namespace rankfold::arrow {

// The extension type of text that is JSON.
inline constexpr std::string_view kJsonExtension = "arrow.json";
// Before the name of a CellType: the extension type of text that spells values of that type.
inline constexpr std::string_view kSpelledExtension = "rankfold.";

// Unlike a vector, a large one grows without being copied.
class Bytes {
 public:
  const char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  template <class T>
  T at(std::size_t index) const {
    return load<T>(data() + (index * sizeof(T)));
  }
  bool bit(std::size_t index) const { return ((at<std::uint8_t>(index / 8) >> (index % 8)) & 1) != 0; }

  // Returns the place of the new bytes.
  char* extend(std::size_t count) {
    if (count >= room_ - size_) [[unlikely]]
      grow(count);
    return data_.get() + std::exchange(size_, size_ + count);
  }
  void append(std::string_view bytes) { copy_bytes(extend(bytes.size()), bytes); }
  template <class T>
  void push(T value) {
    store(extend(sizeof value), value);
  }
  template <class T>
  void set_last(T value) {
    store(data_.get() + size_ - sizeof value, value);
  }
  // `index` is the number of bits so far.
  void push_bit(std::size_t index, bool bit) {
    if (index % 8 == 0) push('\0');
    set_last(static_cast<std::uint8_t>(at<std::uint8_t>(size_ - 1) | (bit ? 1U << (index % 8) : 0U)));
  }

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };

  void grow(std::size_t count);

  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
};

struct Field {
  std::string name{};
  std::string format = "+s";  // As the C interface spells it.
  std::string extension{};
  std::vector<Field> children{};
  int scale = 0;             // Of a decimal.
  bool has_missing = false;  // For a column that is not text: whether any batch of its table has a null.
};

struct Array {
  std::size_t length = 0;
  std::size_t nulls = 0;
  Bytes validity{};
  Bytes offsets{};  // Only those of lists, text and binary data have any.
  Bytes values{};
  std::vector<Array> children{};

  void add_slot(bool is_valid) {
    validity.push_bit(length++, is_valid);
    nulls += is_valid ? 0 : 1;
  }
  bool is_valid(std::size_t index) const { return nulls == 0 || validity.bit(index); }
  std::size_t bytes() const;
};

// A table. The schema and each batch are structs of its columns. There is at least one batch.
struct Batches {
  Field schema;
  std::vector<Array> batches{};
};

Owned<ArrowSchema> export_schema(const Field& field);
Owned<ArrowArray> export_batch(const std::shared_ptr<const Batches>& table, std::size_t batch);
Owned<ArrowArrayStream> export_stream(std::shared_ptr<const Batches> table);

}  // namespace rankfold::arrow

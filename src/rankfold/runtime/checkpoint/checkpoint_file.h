// The HDF5 files of a checkpoint: attributes, and flat arrays that each carry a checksum. Any rank writes or
// reads any part of an array, so the files do not depend on the number of ranks.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/hdf5/array_file.h"
#include "rankfold/io/output/pending_file.h"

namespace rankfold {

class CheckpointWriter {
 public:
  // Each element is written once, by one rank.
  class Array {
   public:
    Array(ArrayFile& file, ArrayFile::Shape shape)
        : file_(file), shape_(std::move(shape)), number_(file.add({&shape_, 1})) {}

    // T is the type that the array was made with. Not collective.
    template <class T>
    void write(std::uint64_t first, std::span<T> values) {
      write_bytes(first, bytes_of(values));
    }

   private:
    friend class CheckpointWriter;
    void write_bytes(std::uint64_t first, std::string_view bytes);

    ArrayFile& file_;
    ArrayFile::Shape shape_;
    std::size_t number_;
    std::uint64_t checksum_ = 0;
  };

  // This class's functions are collective, with equal arguments.
  CheckpointWriter(World& world, PagePool& pool, const PendingFile& file);

  void set(const std::string& name, const Hdf5Value& value) { file_.set_attribute(name, value); }
  template <class T>
  Array& array(const std::string& name, std::uint64_t size) {
    return arrays_.emplace_back(file_, ArrayFile::Shape{name, Hdf5Type::of<T>(), size});
  }

  // Afterwards the file is ready to be committed.
  void finish();

 private:
  World& world_;
  ArrayFile file_;
  std::deque<Array> arrays_;
};

// Collective. The name of the first array that does not match its checksum, or nothing.
std::optional<std::string> find_damaged_array(World& world, Memory& memory, const Hdf5File& file);

}  // namespace rankfold

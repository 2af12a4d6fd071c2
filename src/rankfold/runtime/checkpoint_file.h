// The HDF5 files of a checkpoint: attributes, and flat arrays that each carry a checksum. Any rank writes or
// reads any part of an array, so the files do not depend on the number of ranks.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/hdf5/hdf5.h"

namespace rankfold {

class CheckpointWriter {
 public:
  // Each element is written once, by one rank.
  class Array {
   public:
    Array(std::string name, Hdf5Dataset dataset) : name_(std::move(name)), dataset_(std::move(dataset)) {}

    // T is the type that the array was made with. Not collective.
    template <class T>
    void write(std::uint64_t first, std::span<T> values) {
      write_bytes(first, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }

   private:
    friend class CheckpointWriter;
    void write_bytes(std::uint64_t first, std::string_view bytes);

    std::string name_;
    Hdf5Dataset dataset_;
    std::uint64_t checksum_ = 0;
  };

  // This class's functions are collective, with equal arguments. Messages call the file `shown_as`.
  CheckpointWriter(World& world, std::string path, const std::string& shown_as);

  void set(std::string name, Hdf5Value value) { attributes_.emplace_back(std::move(name), std::move(value)); }
  template <class T>
  Array& array(const std::string& name, std::uint64_t size) {
    return array(name, Hdf5Type::of<T>(), size);
  }

  // When it returns, the whole file is on disk.
  void finish();

 private:
  Array& array(const std::string& name, Hdf5Type type, std::uint64_t size);

  World& world_;
  std::string path_;
  std::string shown_as_;
  Hdf5File file_;
  std::deque<Array> arrays_;
  std::vector<std::pair<std::string, Hdf5Value>> attributes_;
};

// Collective. The name of the first array that does not match its checksum, or nothing.
std::optional<std::string> find_damaged_array(World& world, Memory& memory, const Hdf5File& file);

}  // namespace rankfold

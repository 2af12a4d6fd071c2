// An HDF5 file of attributes and flat arrays, which many ranks fill at once. Tables, checkpoints and sketches
// are all written this way.
//
// Only the root calls the HDF5 library, so the file's bytes do not depend on the number of ranks. It tells
// the others where each array lies. Each aligned block of the file then has exactly one writing rank, which
// makes the file safe on any shared file system, without locks:
//
//   - The root writes the blocks that are not wholly inside one array, since they may hold metadata.
//   - A rank that has all the bytes of another block writes that block itself.
//   - The remaining blocks are dealt to the ranks in turn, and their pieces are sent there.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/file.h"
#include "rankfold/base/pages.h"
#include "rankfold/comm/channel.h"
#include "rankfold/io/hdf5/hdf5.h"

namespace rankfold {

class ArrayFile {
 public:
  // With kThisRank, one rank writes the whole file as its root, and nothing is collective.
  enum class Scope : std::uint8_t { kAllRanks, kThisRank };

  struct Shape {
    std::string name;
    Hdf5Type type;
    std::uint64_t size;
  };

  // Collective. `file` is open for writing at `path`, and outlives this object.
  ArrayFile(World& world, PagePool& pool, const File& file, const std::string& path, Scope scope);

  // Collective, with equal arguments; one broadcast. Arrays are numbered from 0 as they are added, and the
  // number of the first of these is returned.
  std::size_t add(std::span<const Shape> shapes);
  // Only the root's call counts.
  void set_attribute(const std::string& name, const Hdf5Value& value, const std::string& object = "/");

  // Writes whole elements, from element `first` on. No element may be written twice, and one that is never
  // written is zero. Writes that continue
  // each other are joined, so they may be small. May poll and wait.
  void write(std::size_t array, std::uint64_t first, std::string_view bytes);
  template <class T>
  void write(std::size_t array, std::uint64_t first, std::span<T> values) {
    write(array, first, bytes_of(values));
  }

  // Collective. Afterwards every rank must sync the file, as PendingFile::commit() does.
  void close();

 private:
  // Offsets are those of the file.
  struct Array {
    std::uint64_t begin;
    std::uint64_t end;
    std::size_t element_bytes;
    // The latest writes, which lie end to end within one block.
    std::uint64_t held_offset = 0;
    std::vector<char> held{};
  };

  void hold(Array& array, std::uint64_t offset, std::string_view bytes);
  void release(Array& array);
  void release_all();
  void deliver(const Array& array, std::uint64_t offset, std::string_view bytes);
  void send(int rank, std::uint64_t offset, std::string_view bytes);
  void write_pieces(const Page& pieces) const;

  World& world_;
  PagePool& pool_;
  const File& file_;
  std::optional<Hdf5File> metadata_;  // On the root.
  std::vector<Array> arrays_;
  Lease held_;
  std::vector<Page> outgoing_;      // An open page of pieces for each rank.
  std::optional<Channel> channel_;  // With kAllRanks.
};

}  // namespace rankfold

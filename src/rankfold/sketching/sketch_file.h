// Sketches in HDF5; docs/sketches.md gives the layout. A file is a list of pieces, each with a checksum of
// its own, so that any piece can be read and trusted without the rest. A Bloom filter is cut into many
// pieces; any other sketch is one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/io/hdf5/array_file.h"
#include "rankfold/io/hdf5/hdf5.h"
#include "rankfold/sketch/sketch_info.h"

namespace rankfold {

struct SketchPiece {
  std::string_view name;
  std::uint64_t sketch_bytes;  // Of the whole sketch.
  std::uint64_t offset;        // Of this piece in it.
  std::string_view data;
};

// An amount of pieces, or the place in a file that follows them.
struct SketchExtent {
  std::uint64_t pieces = 0;
  std::uint64_t name_bytes = 0;
  std::uint64_t data_bytes = 0;

  void add(const SketchPiece& piece) { add(SketchExtent{1, piece.name.size(), piece.data.size()}); }
  void add(const SketchExtent& other) {
    pieces += other.pieces;
    name_bytes += other.name_bytes;
    data_bytes += other.data_bytes;
  }
};

// Whether the name ends in .sk, the format of Apache DataSketches.
bool is_datasketches_path(std::string_view path);

// Reads either format. Errors name the file.
class SketchReader {
 public:
  explicit SketchReader(std::string path);

  const std::string& path() const { return path_; }
  const SketchInfo& info() const { return info_; }
  std::uint64_t pieces() const { return pieces_; }
  // Of all the pieces' data.
  std::uint64_t data_bytes() const { return datasets_ ? datasets_->data.size() : data_.size(); }

  // Valid until the next call. Runs of small pieces are read ahead.
  SketchPiece piece(std::uint64_t number);
  // Likewise, but refuses a name that is too long a record for the budget. A larger one may have saved it.
  SketchPiece piece_within(const Memory& memory, std::uint64_t number);

 private:
  struct Datasets {
    Hdf5Dataset index;
    Hdf5Dataset names;
    Hdf5Dataset data;
  };

  void open_hdf5();
  void open_datasketches();
  void read_from(std::uint64_t number);
  [[noreturn]] void throw_damaged() const;

  std::string path_;
  SketchInfo info_;
  std::uint64_t pieces_ = 0;
  std::uint64_t seed_ = 0;
  std::optional<Datasets> datasets_;

  // The pieces from first_ on that are in memory.
  std::uint64_t first_ = 0;
  std::vector<SketchPiece> loaded_;
  std::vector<char> names_;
  std::vector<char> data_;
};

// Each rank's writer fills stretches of one file.
class SketchWriter {
 public:
  // Collective. Puts all but the pieces into `file`, which is empty so far.
  SketchWriter(ArrayFile& file, const SketchInfo& info, SketchExtent total);

  // The next piece goes after `before`.
  void seek(SketchExtent before) { written_ = before; }
  void append(const SketchPiece& piece);

 private:
  ArrayFile& file_;
  std::uint64_t seed_;
  SketchExtent written_;
};

}  // namespace rankfold

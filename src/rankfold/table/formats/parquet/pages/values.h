// Decodes the values of one page after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/table/formats/parquet/pages/integers.h"
#include "rankfold/table/formats/parquet/reading/fields.h"
#include "rankfold/table/formats/parquet/reading/workspace.h"

namespace rankfold::parquet::reading {

// Values as they are stored, without the missing ones. One of the pointers is set.
struct Values {
  std::size_t count = 0;
  const char* fixed = nullptr;  // End to end, each of the leaf's width.
  const std::string_view* strings = nullptr;
  const std::uint32_t* indices = nullptr;  // Into the chunk's dictionary.
  bool is_utf8 = false;                    // It is known of all the strings.

  Values only(std::size_t index, std::size_t width) const {
    return {1, fixed != nullptr ? fixed + (index * width) : nullptr,
            strings != nullptr ? strings + index : nullptr, indices != nullptr ? indices + index : nullptr,
            is_utf8};
  }
};

// All functions throw Damage.
class ValueDecoder {
 public:
  ValueDecoder(const Leaf& leaf, Workspace& space) : leaf_(leaf), space_(space), decoded_(space.memory) {}

  // `bytes` lie in a Buffer, and hold at most `most` values.
  void start(std::int32_t encoding, std::string_view bytes, std::size_t most);

  // Unless the page has indices: what a value may be expected to take, and a bound on that.
  std::size_t usual_size() const { return usual_size_; }
  std::size_t largest_size() const { return largest_size_; }

  // The result lasts until the next call. Its pointers may lead into `scratch`, but its bytes never lie
  // there.
  Values read(std::size_t count, Scratch& scratch);

 private:
  enum class Method : std::uint8_t {
    kFixed,
    kStrings,
    kIndices,
    kBooleans,
    kDeltas,
    kLengths,
    kPrefixes,
    kStreams
  };

  std::size_t start_lengths(DeltaDecoder& lengths, std::size_t most);
  char* room_for(std::size_t bytes);
  std::string_view take(std::size_t bytes);
  Values read_strings(std::size_t count, Scratch& scratch);
  Values read_prefixed(std::size_t count, Scratch& scratch);
  Values read_streams(std::size_t count);

  const Leaf& leaf_;
  Workspace& space_;
  Buffer decoded_;
  Method method_ = Method::kFixed;
  std::string_view rest_;
  std::size_t usual_size_ = 0;
  std::size_t largest_size_ = 0;
  RunDecoder runs_;
  DeltaDecoder deltas_;  // Of values, or of lengths.
  DeltaDecoder prefixes_;
  // The last value that was made of a prefix, in `decoded_`.
  std::size_t last_offset_ = 0;
  std::size_t last_size_ = 0;
  std::size_t position_ = 0;  // In each of the streams.
};

// The bytes behind a length of four bytes, which are taken from `bytes`.
std::string_view take_counted(std::string_view& bytes);

}  // namespace rankfold::parquet::reading

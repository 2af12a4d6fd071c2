// The two ways in which Parquet packs integers. Their bytes must be followed by kPadding more that may be
// read. Both throw Damage when asked for more than there is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rankfold::parquet::reading {

inline constexpr const char* kTooFewValues = "a page has too few values";

// Runs of one repeated number, and runs of numbers that have `width` bits each.
class RunDecoder {
 public:
  RunDecoder() = default;
  RunDecoder(std::string_view bytes, unsigned width);
  // For bytes that are one packed run, without a header.
  static RunDecoder of_packed(std::string_view bytes, unsigned width);
  // Likewise, with the highest bits first, as the oldest files have their levels.
  static RunDecoder of_packed_from_top(std::string_view bytes, unsigned width);

  void read(std::uint32_t* out, std::size_t count);
  // Passes over `count` numbers if they are one run of `number`.
  bool pass_run_of(std::uint32_t number, std::size_t count) {
    if (left_ == 0) start_run();
    if (packed_ != nullptr || repeated_ != number || left_ < count) return false;
    left_ -= count;
    return true;
  }

 private:
  void start_run();

  std::string_view rest_;
  unsigned width_ = 0;
  bool is_from_top_ = false;
  // The current run.
  std::uint64_t left_ = 0;
  std::uint32_t repeated_ = 0;
  const char* packed_ = nullptr;
  std::size_t position_ = 0;
};

// DELTA_BINARY_PACKED: blocks of differences, each cut into parts that have a width of their own.
class DeltaDecoder {
 public:
  DeltaDecoder() = default;
  // It has at most `most` numbers.
  DeltaDecoder(std::string_view bytes, std::size_t most);

  std::size_t left() const { return left_; }
  // For uint32_t and uint64_t.
  template <class T>
  void read(T* out, std::size_t count);
  // Once all are read: the bytes that follow.
  std::string_view rest() const { return rest_; }

 private:
  void start_part();

  std::string_view rest_;
  std::size_t parts_in_block_ = 0;
  std::size_t part_size_ = 0;
  std::size_t left_ = 0;
  std::uint64_t last_ = 0;
  bool is_first_ = true;
  // The current block.
  std::uint64_t least_ = 0;
  std::string_view widths_;
  // The current part.
  const char* packed_ = nullptr;
  unsigned width_ = 0;
  std::size_t position_ = 0;
};

}  // namespace rankfold::parquet::reading

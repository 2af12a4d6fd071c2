#include "rankfold/table/formats/parquet/pages/integers.h"

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/parquet/pages/damage.h"

namespace rankfold::parquet::reading {
namespace {

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    expect(!bytes.empty() && shift < 64, kTooFewValues);
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

std::uint64_t take_signed_varint(std::string_view& bytes) {
  const std::uint64_t number = take_varint(bytes);
  return (number >> 1) ^ (0 - (number & 1));
}

constexpr unsigned kWidestInOneLoad = 57;

// For a width up to kWidestInOneLoad.
inline std::uint64_t bits_at(const char* packed, std::size_t bit, unsigned width) {
  return (load<std::uint64_t>(packed + (bit / 8)) >> (bit % 8)) & ((std::uint64_t{1} << width) - 1);
}

std::uint64_t wide_bits_at(const char* packed, std::size_t bit, unsigned width) {
  return bits_at(packed, bit, 32) | (bits_at(packed, bit + 32, width - 32) << 32);
}

std::uint32_t bits_from_top_at(const char* packed, std::size_t bit, unsigned width) {
  return static_cast<std::uint32_t>((load_big_endian(packed + (bit / 8)) << (bit % 8)) >> (64 - width));
}

// Eight numbers take Width whole bytes, so every shift is a constant.
template <unsigned Width>
void unpack_eights(const char* __restrict packed, std::uint32_t* __restrict out, std::size_t eights) {
  for (; eights > 0; --eights, packed += Width, out += 8) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i)
      out[i] = static_cast<std::uint32_t>(bits_at(packed, i * Width, Width));
  }
}

constexpr auto kUnpackers = []<unsigned... Widths>(std::integer_sequence<unsigned, Widths...>) {
  return std::array{unpack_eights<Widths>...};
}(std::make_integer_sequence<unsigned, 33>());

void unpack(const char* packed, std::size_t first, unsigned width, std::uint32_t* out, std::size_t count) {
  const auto one = [&](std::size_t i) {
    out[i] = static_cast<std::uint32_t>(bits_at(packed, (first + i) * width, width));
  };
  std::size_t done = 0;
  for (; done < count && (first + done) % 8 != 0; ++done) one(done);
  const std::size_t eights = (count - done) / 8;
  kUnpackers[width](packed + ((first + done) / 8 * width), out + done, eights);
  for (done += 8 * eights; done < count; ++done) one(done);
}

}  // namespace

RunDecoder::RunDecoder(std::string_view bytes, unsigned width) : rest_(bytes), width_(width) {
  expect(width <= 32, "a page's numbers are too wide");
}

RunDecoder RunDecoder::of_packed(std::string_view bytes, unsigned width) {
  RunDecoder decoder({}, width);
  decoder.packed_ = bytes.data();
  decoder.left_ = 8 * bytes.size() / width;
  return decoder;
}

RunDecoder RunDecoder::of_packed_from_top(std::string_view bytes, unsigned width) {
  RunDecoder decoder = of_packed(bytes, width);
  decoder.is_from_top_ = true;
  return decoder;
}

void RunDecoder::start_run() {
  const std::uint64_t header = take_varint(rest_);
  const std::uint64_t length = std::min(header >> 1, std::uint64_t{1} << 32);
  if ((header & 1) != 0) {
    // The last run may lack its padding.
    const std::size_t size = std::min<std::uint64_t>(length * width_, rest_.size());
    packed_ = rest_.data();
    position_ = 0;
    left_ = size == length * width_ ? 8 * length : 8 * size / width_;
    rest_.remove_prefix(size);
  } else {
    const std::size_t size = divide_up(width_, 8);
    expect(size <= rest_.size(), kTooFewValues);
    packed_ = nullptr;
    repeated_ = static_cast<std::uint32_t>(bits_at(rest_.data(), 0, static_cast<unsigned>(8 * size)));
    left_ = length;
    rest_.remove_prefix(size);
  }
}

void RunDecoder::read(std::uint32_t* out, std::size_t count) {
  while (count > 0) {
    if (left_ == 0) start_run();
    const std::size_t some = std::min<std::uint64_t>(count, left_);
    if (packed_ == nullptr) {
      std::fill_n(out, some, repeated_);
    } else if (is_from_top_) {
      for (std::size_t i = 0; i < some; ++i)
        out[i] = bits_from_top_at(packed_, (position_ + i) * width_, width_);
    } else {
      unpack(packed_, position_, width_, out, some);
    }
    position_ += some;
    left_ -= some;
    out += some;
    count -= some;
  }
}

DeltaDecoder::DeltaDecoder(std::string_view bytes, std::size_t most) : rest_(bytes) {
  if (bytes.empty()) return;
  const std::uint64_t block_size = take_varint(rest_);
  parts_in_block_ = take_varint(rest_);
  left_ = take_varint(rest_);
  last_ = take_signed_varint(rest_);
  position_ = part_size_ = parts_in_block_ > 0 ? block_size / parts_in_block_ : 0;
  expect(part_size_ > 0 && part_size_ % 8 == 0 && block_size < 4 * kGiB && left_ <= most,
         "a page of differences has an impossible header");
}

void DeltaDecoder::start_part() {
  if (widths_.empty()) {
    least_ = take_signed_varint(rest_);
    expect(parts_in_block_ <= rest_.size(), kTooFewValues);
    widths_ = rest_.substr(0, parts_in_block_);
    rest_.remove_prefix(parts_in_block_);
  }
  width_ = static_cast<std::uint8_t>(widths_.front());
  widths_.remove_prefix(1);
  expect(width_ <= 64 && std::min(part_size_, left_) * width_ <= 8 * rest_.size(), kTooFewValues);
  packed_ = rest_.data();
  position_ = 0;
  rest_.remove_prefix(std::min(part_size_ / 8 * width_, rest_.size()));
}

template <class T>
void DeltaDecoder::read(T* out, std::size_t count) {
  expect(count <= left_, kTooFewValues);
  if (count > 0 && std::exchange(is_first_, false)) {
    *out++ = static_cast<T>(last_);
    --count;
    --left_;
  }
  while (count > 0) {
    if (position_ == part_size_) start_part();
    const std::size_t some = std::min(count, part_size_ - position_);
    const auto add_up = [&, packed = packed_, width = width_, least = least_](auto bits) {
      std::uint64_t last = last_;
      for (std::size_t i = 0, bit = position_ * width; i < some; ++i, bit += width)
        out[i] = static_cast<T>(last += least + bits(packed, bit, width));
      last_ = last;
    };
    width_ <= kWidestInOneLoad ? add_up([](auto... place) { return bits_at(place...); })
                               : add_up(wide_bits_at);
    position_ += some;
    left_ -= some;
    out += some;
    count -= some;
  }
}

template void DeltaDecoder::read(std::uint32_t*, std::size_t);
template void DeltaDecoder::read(std::uint64_t*, std::size_t);

}  // namespace rankfold::parquet::reading

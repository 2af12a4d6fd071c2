// A packed block is one byte that gives its layout, then a zstd frame.
//
// Long records are compressed as they lie: zstd finds what neighbours share, and the copy of the key that is
// often among the fields. Short ones repeat too little for that. They are laid out in columns instead: all
// first bytes, then all second bytes, and so on, each as its difference from the byte above. What neighbours
// share then becomes long stretches of zeros.
#include "rankfold/shuffle/sort/block_codec.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "rankfold/base/error.h"
#include "rankfold/record/record.h"

namespace rankfold {
namespace {

// The fastest level that codes bytes by their frequency.
constexpr int kLevel = 1;
constexpr std::size_t kWidestInColumns = 40;
// As a width: the records are not in columns.
constexpr std::size_t kAsTheyLie = 0;

struct Shape {
  std::size_t records = 0;
  std::size_t width = kAsTheyLie;
};

Shape shape_of(std::string_view records) {
  Shape shape;
  for (const char* at = records.data(); at != records.data() + records.size(); ++shape.records) {
    const char* const end = framing::end_of(framing::get(at));
    shape.width = std::max(shape.width, static_cast<std::size_t>(end - std::exchange(at, end)));
    if (shape.width > kWidestInColumns) return {};
  }
  return shape;
}

// A record that is narrower than the block goes on with the bytes above it.
void to_columns(std::string_view records, Shape shape, char* columns) {
  std::array<char, kWidestInColumns> above{};
  framing::for_each(records, [&](const Record& /*record*/, std::string_view framed) {
    char* out = columns++;
    for (std::size_t column = 0; column < shape.width; ++column, out += shape.records) {
      const char byte = column < framed.size() ? framed[column] : above[column];
      *out = static_cast<char>(byte - std::exchange(above[column], byte));
    }
  });
}

void from_columns(const char* columns, Shape shape, char* out) {
  std::array<char, kWidestInColumns> above{};
  for (std::size_t record = 0; record < shape.records; ++record) {
    const char* in = columns + record;
    for (std::size_t column = 0; column < shape.width; ++column, in += shape.records)
      above[column] = static_cast<char>(above[column] + *in);
    out = copy_bytes(out, {above.data(), framing::end_of(framing::get(above.data()))});
  }
}

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0)
    throw Error("data on scratch is damaged. Check that disk, or pass another --scratch.");
  return result;
}

}  // namespace

struct BlockCodec::Zstd {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

BlockCodec::BlockCodec(Memory& memory) : zstd_(std::make_unique<Zstd>()), packed_(memory), columns_(memory) {}

BlockCodec::~BlockCodec() = default;

std::string_view BlockCodec::pack(std::string_view records) {
  const Shape shape = shape_of(records);
  if (shape.width != kAsTheyLie) {
    columns_.reserve(shape.records * shape.width);
    to_columns(records, shape, columns_.data());
    records = {columns_.data(), shape.records * shape.width};
  }
  const std::size_t bound = ZSTD_compressBound(records.size());
  char* const frame = store(room_for_packed(1 + bound), static_cast<std::uint8_t>(shape.width));
  const std::size_t size =
      ZSTD_compressCCtx(zstd_->compressor.get(), frame, bound, records.data(), records.size(), kLevel);
  // With room for the bound, only an allocation can fail.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {packed_.data(), 1 + size};
}

char* BlockCodec::room_for_packed(std::size_t size) {
  packed_.reserve(size);
  return packed_.data();
}

void BlockCodec::unpack(std::size_t packed_size, std::span<char> records) {
  const std::size_t width = load<std::uint8_t>(packed_.data());
  const std::string_view frame(packed_.data() + 1, packed_size - 1);
  const auto decompress = [&](std::span<char> out) {
    checked(
        ZSTD_decompressDCtx(zstd_->decompressor.get(), out.data(), out.size(), frame.data(), frame.size()));
  };
  if (width == kAsTheyLie) {
    decompress(records);
    return;
  }
  const std::size_t size = checked(ZSTD_getFrameContentSize(frame.data(), frame.size()));
  columns_.reserve(size);
  decompress({columns_.data(), size});
  from_columns(columns_.data(), {size / width, width}, records.data());
}

}  // namespace rankfold

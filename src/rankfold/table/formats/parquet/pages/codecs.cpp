#include "rankfold/table/formats/parquet/pages/codecs.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <new>

#include "rankfold/base/bytes.h"
#include "rankfold/generated/metadata_types.h"

namespace rankfold::parquet::reading {
namespace {

bool from_snappy(std::string_view stored, std::span<char> plain) {
  std::size_t size = 0;
  return snappy::GetUncompressedLength(stored.data(), stored.size(), &size) && size == plain.size() &&
         snappy::RawUncompress(stored.data(), stored.size(), plain.data());
}

bool from_brotli(std::string_view stored, std::span<char> plain) {
  std::size_t size = plain.size();
  return BrotliDecoderDecompress(stored.size(), reinterpret_cast<const std::uint8_t*>(stored.data()), &size,
                                 reinterpret_cast<std::uint8_t*>(plain.data())) ==
             BROTLI_DECODER_RESULT_SUCCESS &&
         size == plain.size();
}

bool from_lz4(std::string_view stored, std::span<char> plain) {
  const auto size = static_cast<int>(plain.size());
  return LZ4_decompress_safe(stored.data(), plain.data(), static_cast<int>(stored.size()), size) == size;
}

// Hadoop puts the plain and the stored size before each block.
bool from_hadoop_lz4(std::string_view stored, std::span<char> plain) {
  constexpr std::size_t kSizes = 2 * sizeof(std::uint32_t);
  while (stored.size() >= kSizes) {
    const std::uint64_t sizes = load_big_endian(stored.data());
    const std::size_t plain_size = sizes >> 32;
    const std::size_t stored_size = sizes & 0xFFFFFFFF;
    stored.remove_prefix(kSizes);
    if (plain_size > plain.size() || stored_size > stored.size() ||
        !from_lz4(stored.substr(0, stored_size), plain.first(plain_size)))
      return false;
    stored.remove_prefix(stored_size);
    plain = plain.subspan(plain_size);
  }
  return stored.empty() && plain.empty();
}

}  // namespace

void Codecs::Free::operator()(libdeflate_decompressor* state) const { libdeflate_free_decompressor(state); }
void Codecs::Free::operator()(ZSTD_DCtx_s* state) const { ZSTD_freeDCtx(state); }

bool Codecs::has(std::int32_t codec) {
  return codec >= Codec::NONE && codec <= Codec::LZ4_RAW && codec != Codec::LZO;
}

bool Codecs::decompress(std::int32_t codec, std::string_view stored, std::span<char> plain) {
  switch (codec) {
    case Codec::SNAPPY:
      return from_snappy(stored, plain);
    case Codec::GZIP:
      return from_gzip(stored, plain);
    case Codec::BROTLI:
      return from_brotli(stored, plain);
    case Codec::LZ4_HADOOP:  // Old versions of Arrow wrote bare blocks under this name.
      return from_hadoop_lz4(stored, plain) || from_lz4(stored, plain);
    case Codec::ZSTD:
      return from_zstd(stored, plain);
    case Codec::LZ4_RAW:
      return from_lz4(stored, plain);
    default:
      return false;
  }
}

// A page may have several members.
bool Codecs::from_gzip(std::string_view stored, std::span<char> plain) {
  if (!gzip_) gzip_.reset(libdeflate_alloc_decompressor());
  if (!gzip_) throw std::bad_alloc();
  while (!plain.empty()) {
    std::size_t taken = 0;
    std::size_t made = 0;
    if (libdeflate_gzip_decompress_ex(gzip_.get(), stored.data(), stored.size(), plain.data(), plain.size(),
                                      &taken, &made) != LIBDEFLATE_SUCCESS)
      return false;
    stored.remove_prefix(taken);
    plain = plain.subspan(made);
  }
  return true;
}

bool Codecs::from_zstd(std::string_view stored, std::span<char> plain) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();
  return ZSTD_decompressDCtx(zstd_.get(), plain.data(), plain.size(), stored.data(), stored.size()) ==
         plain.size();
}

}  // namespace rankfold::parquet::reading

#include "rankfold/io/compression.h"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <new>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

struct Codec {
  std::string_view ending;
  Compression compression;
  OpenDecompressor* open_stream;
  OpenMembers* open_members;
};
constexpr std::array kCodecs{Codec{".gz", Compression::kGzip, gzip_decompressor, gzip_members},
                             Codec{".zst", Compression::kZstd, zstd_decompressor, zstd_members},
                             Codec{".bz2", Compression::kBzip2, bzip2_decompressor, bzip2_members},
                             Codec{".xz", Compression::kXz, xz_decompressor, xz_members}};

Codec codec_named_by(std::string_view path) {
  const auto* const found =
      std::ranges::find_if(kCodecs, [&](const Codec& codec) { return has_ending(path, codec.ending); });
  return found != kCodecs.end() ? *found : Codec{"", Compression::kNone, nullptr, nullptr};
}

const Codec& codec_of(Compression compression) {
  return *std::ranges::find(kCodecs, compression, &Codec::compression);
}

}  // namespace

Compression compression_of(std::string_view path) { return codec_named_by(path).compression; }

std::string_view without_compression(std::string_view path) {
  return path.substr(0, path.size() - codec_named_by(path).ending.size());
}

std::unique_ptr<ByteStream> decompressed(std::unique_ptr<ByteStream> source, Compression compression,
                                         const std::string& name, Memory& memory) {
  if (compression == Compression::kNone) return source;
  return codec_of(compression).open_stream(std::move(source), name, memory);
}

std::unique_ptr<Members> members_of(PackedFile file, Compression compression) {
  return codec_of(compression).open_members(std::move(file));
}

std::string compress(std::string_view bytes, Compression compression) {
  constexpr int kLevel = 3;
  std::string packed;
  if (compression == Compression::kGzip) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> gzip(
        libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
    if (!gzip) throw std::bad_alloc();
    packed.resize(libdeflate_gzip_compress_bound(gzip.get(), bytes.size()));
    packed.resize(
        libdeflate_gzip_compress(gzip.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  } else {
    packed.resize(ZSTD_compressBound(bytes.size()));
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), kLevel);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    packed.resize(size);
  }
  return packed;
}

}  // namespace rankfold

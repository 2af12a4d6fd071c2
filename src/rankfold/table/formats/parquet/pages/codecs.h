// Decompresses whole pages.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

struct libdeflate_decompressor;
struct ZSTD_DCtx_s;

namespace rankfold::parquet::reading {

class Codecs {
 public:
  static bool has(std::int32_t codec);

  // Whether `stored` is valid, and fills `plain` exactly.
  bool decompress(std::int32_t codec, std::string_view stored, std::span<char> plain);

 private:
  struct Free {
    void operator()(libdeflate_decompressor* state) const;
    void operator()(ZSTD_DCtx_s* state) const;
  };

  bool from_gzip(std::string_view stored, std::span<char> plain);
  bool from_zstd(std::string_view stored, std::span<char> plain);

  std::unique_ptr<libdeflate_decompressor, Free> gzip_;
  std::unique_ptr<ZSTD_DCtx_s, Free> zstd_;
};

}  // namespace rankfold::parquet::reading

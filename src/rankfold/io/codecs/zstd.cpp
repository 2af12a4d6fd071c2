#include <zstd.h>
#include <zstd_errors.h>

#include <optional>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

// The window that the zstd frame at the start of `in` needs, as RFC 8878 defines it. It is 0 for anything but
// a frame of data, and unknown until `in` has the whole header.
std::optional<std::uint64_t> zstd_window(std::string_view in) {
  if (!kZstdMagic.starts_with(in.substr(0, kZstdMagic.size()))) return 0;
  if (in.size() < kZstdMagic.size() + 2) return std::nullopt;
  const auto flags = static_cast<std::uint8_t>(in[kZstdMagic.size()]);
  const auto descriptor = static_cast<std::uint8_t>(in[kZstdMagic.size() + 1]);
  const bool is_one_segment = (flags & 0x20) != 0;
  const std::size_t size_at = kZstdMagic.size() + (is_one_segment ? 1 : 2) + ((1U << (flags & 3)) / 2);
  const std::size_t size_bytes = flags >> 6 != 0 || is_one_segment ? 1U << (flags >> 6) : 0;
  if (in.size() < size_at + size_bytes) return std::nullopt;
  std::uint64_t content = 0;
  in.copy(reinterpret_cast<char*>(&content), size_bytes, size_at);
  if (size_bytes == 2) content += 256;
  if (is_one_segment) return content;
  const std::uint64_t window = (std::uint64_t{8} + (descriptor & 7U)) << (7 + (descriptor >> 3));
  return size_bytes != 0 ? std::min(window, content) : window;
}

class Zstd final : public Decompressor {
 public:
  using Decompressor::Decompressor;
  ~Zstd() override { ZSTD_freeDCtx(state_); }

 private:
  void start_member() override {
    // Large dumps are often made with --long=31.
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    window_.reset();
  }
  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    if (!window_) window_ = zstd_window({in.data(), in.size()});
    if (!window_) return Outcome::kMore;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(state_, &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_isError(result) == 0) return result == 0 ? Outcome::kMemberEnded : Outcome::kMore;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
      return Outcome::kWindowTooLarge;
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? Outcome::kNoMemory : Outcome::kDamaged;
  }
  std::uint64_t window() const override { return window_.value_or(0); }

  std::optional<std::uint64_t> window_;
  ZSTD_DCtx* state_ = ZSTD_createDCtx();
};

}  // namespace

std::unique_ptr<Decompressor> zstd_decompressor(std::unique_ptr<ByteStream> source, const std::string& name,
                                                Memory& memory) {
  return std::make_unique<Zstd>(std::move(source), name, "zstd", memory);
}

// A skippable frame counts as part of the member before it.
std::unique_ptr<Members> zstd_members(PackedFile file) {
  return joined_members(std::move(file), kZstdMagic, zstd_decompressor);
}

}  // namespace rankfold

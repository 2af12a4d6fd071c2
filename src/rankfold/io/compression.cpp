#include "rankfold/io/compression.h"

#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>

#include "rankfold/base/bytes.h"
#include "rankfold/base/claims.h"
#include "rankfold/base/error.h"
#include "rankfold/base/units.h"

namespace rankfold {
namespace {

struct Ending {
  std::string_view text;
  Compression compression;
};
constexpr std::array kEndings{Ending{".gz", Compression::kGzip}, Ending{".zst", Compression::kZstd},
                              Ending{".bz2", Compression::kBzip2}, Ending{".xz", Compression::kXz}};

Ending ending_of(std::string_view path) {
  const auto* const found =
      std::ranges::find_if(kEndings, [&](const Ending& e) { return has_ending(path, e.text); });
  return found != kEndings.end() ? *found : Ending{"", Compression::kNone};
}

// Runs a library's decoder over one member after another.
class Decompressor : public FilterStream {
 public:
  Decompressor(std::unique_ptr<ByteStream> source, std::string name, const char* format, Memory& memory)
      : FilterStream(std::move(source)),
        name_(std::move(name)),
        format_(format),
        memory_(memory),
        lease_(memory) {}
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() override = default;

 protected:
  enum class Outcome : std::uint8_t { kMore, kMemberEnded, kDamaged, kNoMemory, kWindowTooLarge };

  virtual void start_member() = 0;
  virtual Outcome decode(std::span<char>& in, std::span<char>& out) = 0;
  // How much of its output the decoder keeps for the current member. It touches no more than it has decoded.
  virtual std::uint64_t window() const = 0;

  // For the libraries whose state has zlib's four fields.
  template <class State, class Call>
  static auto run(State& state, std::span<char>& in, std::span<char>& out, Call call) {
    const auto room = static_cast<std::uint32_t>(std::min(out.size(), kGiB));
    state.next_in = reinterpret_cast<decltype(state.next_in)>(in.data());
    state.avail_in = static_cast<std::uint32_t>(in.size());
    state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
    state.avail_out = room;
    const auto result = call();
    in = in.last(state.avail_in);
    out = out.subspan(room - state.avail_out);
    return result;
  }

 private:
  // The most that is decoded between two looks at the window.
  static constexpr std::size_t kPiece = kMiB;

  void step(std::span<char>& in, std::span<char>& out) final {
    if (!in_member_) {
      // Tapes and xz pad with zeros between and after members.
      while (any_member_ && !in.empty() && in.front() == 0) in = in.subspan(1);
      if (in.empty()) return;
      start_member();
      any_member_ = true;
      decoded_ = 0;
    }
    std::span<char> piece = out.first(std::min(out.size(), kPiece));
    const Outcome outcome = decode(in, piece);
    const auto count = static_cast<std::size_t>(piece.data() - out.data());
    out = out.subspan(count);
    decoded_ += count;
    if (outcome == Outcome::kNoMemory) {
      throw Error(
          fmt::format("{}: the system has no memory for its {} window of {}. Run fewer ranks on a host.",
                      name_, format_, format_bytes(window())));
    }
    if (outcome == Outcome::kWindowTooLarge) {
      throw Error(fmt::format("{}: its {} window of {} is too large to read. Compress it with a smaller one.",
                              name_, format_, format_bytes(window())));
    }
    if (outcome == Outcome::kDamaged) {
      throw Error(
          fmt::format("{}: the data is damaged, or is not {}. Fetch the file again, or correct its ending.",
                      name_, format_));
    }
    in_member_ = outcome == Outcome::kMore;
    lease_window();
  }

  // A look at a file's head makes nothing spill. Longer reading takes the whole window at once, so that the
  // job's tables do not count on it.
  void lease_window() {
    const std::uint64_t touched = std::min(window(), decoded_);
    // The window must not count against itself.
    claim_.resize(0);
    const std::size_t largest = memory_.largest_whole();
    if (touched > largest) memory_.require(window(), fmt::format("{}: its {} window", name_, format_));
    claim_.resize(touched);
    const std::uint64_t held = decoded_ < kPiece ? touched : std::min<std::uint64_t>(window(), largest);
    if (held > lease_.size()) lease_.resize(held);
  }

  void check_end(std::span<const char> /*unused*/) const final {
    if (in_member_ || !any_member_) {
      throw Error(fmt::format("{}: the {} data is cut short. Fetch or copy the file again.", name_, format_));
    }
  }

  std::string name_;
  const char* format_;
  Memory& memory_;
  Lease lease_;
  WholeClaim claim_;
  std::uint64_t decoded_ = 0;  // Of the current member.
  bool in_member_ = false;
  bool any_member_ = false;
};

class Gzip final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  void start_member() override {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    in_header_ = true;
    header_seen_ = 0;
  }
  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    // isal_inflate() can read the header too, but forgets its flags when the input ends within it.
    if (in_header_) {
      // It also ignores the reserved flags, for which RFC 1952 demands an error.
      constexpr std::size_t kFlags = 3;
      if (header_seen_ <= kFlags && kFlags - header_seen_ < in.size() &&
          (in[kFlags - header_seen_] & 0xE0) != 0)
        return Outcome::kDamaged;
      header_seen_ += in.size();
      const int result = run(state_, in, out, [&] { return isal_read_gzip_header(&state_, &header_); });
      if (result != ISAL_DECOMP_OK) return result == ISAL_END_INPUT ? Outcome::kMore : Outcome::kDamaged;
      in_header_ = false;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (run(state_, in, out, [&] { return isal_inflate(&state_); }) != ISAL_DECOMP_OK)
      return Outcome::kDamaged;
    return state_.block_state == ISAL_BLOCK_FINISH ? Outcome::kMemberEnded : Outcome::kMore;
  }
  std::uint64_t window() const override { return sizeof state_; }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
  std::size_t header_seen_ = 0;
};

// The window that the zstd frame at the start of `in` needs, as RFC 8878 defines it. It is 0 for anything but
// a frame of data, and unknown until `in` has the whole header.
std::optional<std::uint64_t> zstd_window(std::string_view in) {
  constexpr std::string_view kMagic = "\x28\xB5\x2F\xFD";
  if (!kMagic.starts_with(in.substr(0, kMagic.size()))) return 0;
  if (in.size() < kMagic.size() + 2) return std::nullopt;
  const auto flags = static_cast<std::uint8_t>(in[kMagic.size()]);
  const auto descriptor = static_cast<std::uint8_t>(in[kMagic.size() + 1]);
  const bool is_one_segment = (flags & 0x20) != 0;
  const std::size_t size_at = kMagic.size() + (is_one_segment ? 1 : 2) + ((1U << (flags & 3)) / 2);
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

class Bzip2 final : public Decompressor {
 public:
  using Decompressor::Decompressor;
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void start_member() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    const int result = run(state_, in, out, [&] { return BZ2_bzDecompress(&state_); });
    if (result == BZ_STREAM_END) return Outcome::kMemberEnded;
    if (result == BZ_MEM_ERROR) return Outcome::kNoMemory;
    return result == BZ_OK ? Outcome::kMore : Outcome::kDamaged;
  }
  // Four bytes for each of the largest block's.
  std::uint64_t window() const override { return 3'600'000; }

  bz_stream state_{};
};

class Xz final : public Decompressor {
 public:
  using Decompressor::Decompressor;
  ~Xz() override { lzma_end(&state_); }

 private:
  void start_member() override {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    const lzma_ret result = run(state_, in, out, [&] { return lzma_code(&state_, LZMA_RUN); });
    if (result == LZMA_STREAM_END) return Outcome::kMemberEnded;
    if (result == LZMA_MEM_ERROR) return Outcome::kNoMemory;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? Outcome::kMore : Outcome::kDamaged;
  }
  std::uint64_t window() const override { return lzma_memusage(&state_); }

  lzma_stream state_{};
};

}  // namespace

Compression compression_of(std::string_view path) { return ending_of(path).compression; }

std::string_view without_compression(std::string_view path) {
  return path.substr(0, path.size() - ending_of(path).text.size());
}

std::unique_ptr<ByteStream> decompressed(std::unique_ptr<ByteStream> source, Compression compression,
                                         const std::string& name, Memory& memory) {
  switch (compression) {
    case Compression::kGzip:
      return std::make_unique<Gzip>(std::move(source), name, "gzip", memory);
    case Compression::kZstd:
      return std::make_unique<Zstd>(std::move(source), name, "zstd", memory);
    case Compression::kBzip2:
      return std::make_unique<Bzip2>(std::move(source), name, "bzip2", memory);
    case Compression::kXz:
      return std::make_unique<Xz>(std::move(source), name, "xz", memory);
    case Compression::kNone:
      break;
  }
  return source;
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

#include <isa-l/igzip_lib.h>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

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

}  // namespace

std::unique_ptr<Decompressor> gzip_decompressor(std::unique_ptr<ByteStream> source, const std::string& name,
                                                Memory& memory) {
  return std::make_unique<Gzip>(std::move(source), name, "gzip", memory);
}

std::unique_ptr<Members> gzip_members(PackedFile file) {
  return joined_members(std::move(file), "\x1F\x8B\x08", gzip_decompressor);
}

}  // namespace rankfold

#include <isa-l/igzip_lib.h>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

class Gzip final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  static constexpr std::size_t kFlags = 3;
  static constexpr int kHasExtraFields = 4;
  static constexpr std::size_t kBgzfName = 12;  // Where the first extra field has its name.

  bool has_flag(int flags) const { return start_.size() > kFlags && (start_[kFlags] & flags) != 0; }
  void start_member() override {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    in_header_ = true;
    start_.clear();
  }
  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    // isal_inflate() can read the header too, but forgets its flags when the input ends within it.
    if (in_header_) {
      start_.append(in.data(), std::min(in.size(), kBgzfName + 2 - start_.size()));
      // It also ignores the reserved flags, for which RFC 1952 demands an error.
      if (has_flag(0xE0)) return Outcome::kDamaged;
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
  bool ends_with_empty_member() const override {
    return has_flag(kHasExtraFields) && start_.size() == kBgzfName + 2 && start_.ends_with("BC");
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
  std::string start_;  // Of the current member.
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

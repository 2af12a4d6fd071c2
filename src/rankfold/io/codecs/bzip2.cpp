#include <bzlib.h>

#include <new>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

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

}  // namespace

std::unique_ptr<Decompressor> bzip2_decompressor(std::unique_ptr<ByteStream> source, const std::string& name,
                                                 Memory& memory) {
  return std::make_unique<Bzip2>(std::move(source), name, "bzip2", memory);
}

}  // namespace rankfold

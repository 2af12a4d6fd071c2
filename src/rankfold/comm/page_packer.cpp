#include "rankfold/comm/page_packer.h"

#include <zstd.h>

#include "rankfold/base/error.h"
#include "rankfold/comm/channel.h"

namespace rankfold {
namespace {

constexpr char kPlain = 0;
constexpr char kCompressed = 1;
// The fastest level that codes bytes by their frequency, which is most of the gain on numbers and hashes.
constexpr int kLevel = 1;
// Bounds the buffer, which is outside the budget.
constexpr std::size_t kLargestCompressed = 2 * kMiB;

static_assert(kLargestTrailer + PagePacker::kMarkSize <= kPadding);

}  // namespace

struct PagePacker::Codec {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string buffer;
};

PagePacker::PagePacker() : codec_(std::make_unique<Codec>()) {}

PagePacker::~PagePacker() = default;

void PagePacker::pack(Page& page, Packing packing) {
  char mark = kPlain;
  if (packing == Packing::kCompressed && page.size() <= kLargestCompressed) {
    std::string& buffer = codec_->buffer;
    if (buffer.size() < page.size()) buffer.resize(page.size());
    // Fails if the result would be no smaller.
    const std::size_t size = ZSTD_compressCCtx(codec_->compressor.get(), buffer.data(), page.size(),
                                               page.data(), page.size(), kLevel);
    if (ZSTD_isError(size) == 0) {
      page.set_end(page.data() + buffer.copy(page.data(), size));
      mark = kCompressed;
    }
  }
  push_trailer(page, mark);
}

void PagePacker::pack(std::string& bytes) { bytes += kPlain; }

Page PagePacker::unpack(Page page, PagePool& pool) {
  if (pop_trailer<char>(page) == kPlain) return page;
  const auto size = static_cast<std::size_t>(ZSTD_getFrameContentSize(page.data(), page.size()));
  Page plain = page_for_message(pool, size);
  if (ZSTD_decompressDCtx(codec_->decompressor.get(), plain.data(), size, page.data(), page.size()) != size) {
    throw Error("a message from another host arrived damaged. Check the network, and run again.");
  }
  return plain;
}

Page page_for_message(PagePool& pool, std::size_t size) {
  // A full page comes with its trailer and its mark, which fit in the padding.
  Page page = pool.allocate(size <= pool.page_room() + kLargestTrailer + PagePacker::kMarkSize ? 0 : size);
  page.set_end(page.data() + size);
  return page;
}

}  // namespace rankfold

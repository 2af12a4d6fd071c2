#include "rankfold/table/formats/parquet/writing/page_compressor.h"

#include <libdeflate.h>

#include <limits>
#include <new>

#include "rankfold/base/error.h"
#include "rankfold/table/formats/parquet/thrift_io.h"

namespace rankfold::parquet::writing {

PageCompressor::PageCompressor(PagePool& pool)
    : pool_(pool), context_(ZSTD_createCCtx(), ZSTD_freeCCtx), stored_(pool.memory()) {
  if (!context_) throw std::bad_alloc();
}

Page PageCompressor::compress(PageHeader header, std::string_view plain, ChunkFacts& facts) {
  const std::size_t bound = ZSTD_compressBound(plain.size());
  if (bound > std::numeric_limits<std::int32_t>::max())
    throw Error("a cell takes 2 GiB or more, which Parquet cannot hold. Write the table as .jsonl.");
  stored_.reserve(bound);
  // Packed integers have few repeats for a higher level to find.
  const int level = header.kind == PageKind::DATA && header.data.encoding != Encoding::PLAIN ? 1 : 3;
  const std::size_t size =
      ZSTD_compressCCtx(context_.get(), stored_.data(), bound, plain.data(), plain.size(), level);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  header.plain_size = static_cast<std::int32_t>(plain.size());
  header.stored_size = static_cast<std::int32_t>(size);
  header.__set_crc(static_cast<std::int32_t>(libdeflate_crc32(0, stored_.data(), size)));
  const std::string head = to_thrift(header);
  facts.plain_size += static_cast<std::int64_t>(head.size() + plain.size());
  facts.stored_size += static_cast<std::int64_t>(head.size() + size);
  Page page = pool_.allocate(head.size() + size);
  page.append(head);
  page.append({stored_.data(), size});
  return page;
}

}  // namespace rankfold::parquet::writing

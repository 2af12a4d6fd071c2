// Compresses the pages of a chunk, and puts their headers before them.
#pragma once

#include <zstd.h>

#include <memory>
#include <string_view>

#include "rankfold/base/pages.h"
#include "rankfold/generated/metadata_types.h"

namespace rankfold::parquet::writing {

class PageCompressor {
 public:
  explicit PageCompressor(PagePool& pool);

  // Fills in the header's sizes and checksum, and adds the page to the sizes in `facts`.
  Page compress(PageHeader header, std::string_view plain, ChunkFacts& facts);

 private:
  PagePool& pool_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_;
  Buffer stored_;
};

}  // namespace rankfold::parquet::writing

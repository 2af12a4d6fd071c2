// A run: framed records in sorted order, compressed in blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/pages.h"
#include "rankfold/record/record.h"
#include "rankfold/shuffle/sort/block_codec.h"

namespace rankfold {

// It is written to its end, and then read.
class PackedRun {
 public:
  class Writer;
  class Reader;

  explicit PackedRun(PagePool& pool) : pool_(pool), pages_(pool, Spool::Spills::kFirst) {}

  // The memory that a Reader holds.
  std::size_t reading_bytes() const { return largest_block_ + pool_.page_size(); }

 private:
  PagePool& pool_;
  Spool pages_;  // Each block is its size before and after packing, then its bytes. Blocks span pages.
  std::size_t largest_block_ = 0;
};

class PackedRun::Writer {
 public:
  Writer(PackedRun& run, BlockCodec& codec);

  void add(const Record& record) {
    const std::size_t size = framing::framed_bound(record);
    if (block_.room() < size) [[unlikely]]
      turn_block(size);
    block_.set_end(framing::put(block_.end(), record));
  }
  void finish();

 private:
  void turn_block(std::size_t size);
  void pack_block();
  void append(std::string_view bytes);

  PackedRun& run_;
  BlockCodec& codec_;
  Page block_;
  Page page_;
};

class PackedRun::Reader {
 public:
  // A run that is consumed gives its memory and scratch back as it is read.
  enum class Use : std::uint8_t { kConsume, kKeep };

  Reader(PackedRun& run, BlockCodec& codec, Use use) : run_(run), codec_(codec), use_(use) {}

  // The framed records that are left of the current block, or else the next block. Empty at the end. They
  // last until the next call.
  std::string_view records();
  void skip(std::size_t bytes) { rest_of_block_.remove_prefix(bytes); }

 private:
  bool has_bytes();
  void read(char* out, std::size_t size);

  PackedRun& run_;
  BlockCodec& codec_;
  Use use_;
  std::size_t pages_read_ = 0;
  Page page_;
  std::string_view rest_of_page_;
  Page block_;
  std::string_view rest_of_block_;
};

}  // namespace rankfold

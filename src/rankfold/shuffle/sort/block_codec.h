// Compresses blocks of framed records that are in sorted order.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "rankfold/base/memory.h"

namespace rankfold {

class BlockCodec {
 public:
  explicit BlockCodec(Memory& memory);
  BlockCodec(const BlockCodec&) = delete;
  BlockCodec& operator=(const BlockCodec&) = delete;
  ~BlockCodec();

  // `records` are padded. The result lasts until the next call.
  std::string_view pack(std::string_view records);

  // The caller puts a packed block in this room, and unpacks it into padded room of its original size.
  char* room_for_packed(std::size_t size);
  void unpack(std::size_t packed_size, std::span<char> records);

 private:
  struct Zstd;

  std::unique_ptr<Zstd> zstd_;
  Buffer packed_;
  Buffer columns_;
};

}  // namespace rankfold

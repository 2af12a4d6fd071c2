// Encodes a *chunk*, which is one leaf of one row group. Its bytes depend on its entries alone.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/table/formats/parquet/writing/bounds.h"
#include "rankfold/table/formats/parquet/writing/dictionary.h"
#include "rankfold/table/formats/parquet/writing/leaf_store.h"
#include "rankfold/table/formats/parquet/writing/page_compressor.h"

namespace rankfold::parquet::writing {

class ChunkEncoder {
 public:
  // `store` outlives the encoder. `emit` gets the chunks' bytes.
  ChunkEncoder(World& world, PagePool& pool, LeafStore& store, std::function<void(Page)> emit);

  // The offsets in the result count from the chunk's start.
  ChunkFacts encode(const Leaf& leaf);

 private:
  void restart(const Leaf& leaf);
  template <class Value, class Add, class EndPage>
  bool for_each_page(const Leaf& leaf, std::size_t most_bytes, Add add, EndPage end_page);
  template <class Value, class Bounds>
  bool encode_with(Dictionary<Value>& dictionary, const Leaf& leaf, Bounds bounds);
  void encode_numbers(const Leaf& leaf);
  void encode_bytes(const Leaf& leaf);
  void begin_page(const Leaf& leaf);
  Page end_page(Encoding::type encoding);
  void note_encoding(Encoding::type encoding);

  World& world_;
  LeafStore& store_;
  std::function<void(Page)> emit_;
  PageCompressor compressor_;
  Lease lease_;
  Dictionary<std::uint64_t> numbers_dictionary_;
  Dictionary<std::string_view> bytes_dictionary_;
  Spool waiting_;  // The pages that follow a dictionary.
  ChunkFacts facts_;
  // Of the page that is being filled.
  std::vector<std::uint8_t> levels_;
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint64_t> numbers_;
  std::string bytes_;
  std::string page_;
};

}  // namespace rankfold::parquet::writing

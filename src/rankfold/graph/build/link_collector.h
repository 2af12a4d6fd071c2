// Keeps the links that one rank reads until their vertices have numbers, in eight bytes each.
//
// An id becomes a 32-bit code. A small integer is its own code, and is noted in a bitmap that every rank has.
// A large integer is its own code too, until all ranks number those together. Any other id is looked up in a
// table. When the table outgrows the budget, it is put aside with the links that use its codes, and a new
// batch begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/graph/build/id_table.h"
#include "rankfold/graph/build/large_integers.h"
#include "rankfold/graph/build/ranked_bits.h"
#include "rankfold/table/formats/edges/integer_links.h"

namespace rankfold {

class LinkCollector {
 public:
  static constexpr std::uint32_t kFirstTableCode = 1U << 31;
  static constexpr std::size_t kMostLinks = IdTable::kBatch / 2;  // In one call with text ids.

  using CodedLink = IntegerLink;
  struct WeightedLink {
    CodedLink link;
    double weight;
  };
  struct Batch {
    explicit Batch(PagePool& pool) : plain(pool), weighted(pool), ids(pool) {}

    Spool plain;
    Spool weighted;
    Spool ids;  // The table's, framed, in order of code.
    std::uint32_t id_count = 0;
  };

  // Collective. `input_bytes` is a guess, which keeps a few huge ids from making a huge bitmap.
  LinkCollector(World& world, PagePool& pool, std::uint64_t input_bytes);

  // Integer ids below this are their own codes. It is the same on all ranks, and grows with their number.
  std::uint32_t integer_limit() const { return integer_limit_; }
  // Those below this are small. It is the same on all ranks too.
  std::uint32_t small_limit() const { return small_limit_; }

  // `weights` is empty or has one for each link. With `both_ways`, a link between two vertices is two links.
  void add(std::span<const CodedLink> integers, std::span<const double> weights, bool both_ways);
  // `ends` is a source, its target, the next source, and so on.
  void add(std::span<const std::string_view> ends, std::span<const double> weights, bool both_ways);
  void add_vertex(std::string_view id);
  // A link that goes both ways counts once.
  std::uint64_t links_added() const { return links_added_; }

  // Collective. Ends the adding; the functions below are valid after it. A large integer's code is then
  // small_limit() plus its number among them. Returns null if no rank has any.
  std::unique_ptr<LargeIntegers> finish();
  // The small integers of all ranks.
  RankedBits integers() const { return RankedBits(bitmap_.as<RankedBits::Word>()); }
  std::deque<Batch>& batches() { return batches_; }

 private:
  void note_integer(std::uint32_t id);
  bool is_large(std::uint32_t code) const { return code >= small_limit_ && code < kFirstTableCode; }
  std::unique_ptr<LargeIntegers> number_large_integers();
  void encode(std::span<const std::string_view> ids, std::span<std::uint32_t> codes);
  void keep(std::span<const CodedLink> links, std::span<const double> weights, bool both_ways);
  void end_batch_if_full();
  void end_batch();

  World& world_;
  PagePool& pool_;
  std::uint32_t integer_limit_;
  std::uint32_t small_limit_;
  VertexRange large_ids_{kFirstTableCode, 0};  // Holds those that this rank has met.
  std::size_t table_limit_;
  Buffer bitmap_;
  IdTable table_;
  std::uint64_t links_added_ = 0;
  Page open_plain_;
  Page open_weighted_;
  std::deque<Batch> batches_;
  // The large integers from add_vertex().
  Page open_lone_;
  Spool lone_;
};

}  // namespace rankfold

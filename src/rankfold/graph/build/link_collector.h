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
#include "rankfold/graph/build/link_receiver.h"
#include "rankfold/graph/build/ranked_bits.h"

namespace rankfold {

class LinkCollector final : public LinkReceiver {
 public:
  static constexpr std::uint32_t kFirstTableCode = 1U << 31;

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

  // Integer ids below integer_limit() are their own codes, and those below this are small. It is the same on
  // all ranks too.
  std::uint32_t small_limit() const { return small_limit_; }

  bool needs_vertices_in_memory() const override { return true; }
  void add(std::span<const CodedLink> integers, std::span<const double> weights, Ways ways) override;
  void add(std::span<const std::string_view> ends, std::span<const double> weights, Ways ways) override;
  void add_vertex(std::string_view id) override;
  std::uint64_t links_added() const override { return links_added_; }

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
  void keep(std::span<const CodedLink> links, std::span<const double> weights, Ways ways);
  void end_batch_if_full();
  void end_batch();

  World& world_;
  PagePool& pool_;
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

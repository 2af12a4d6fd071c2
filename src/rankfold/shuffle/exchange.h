// The all-to-all: records go into numbered buckets, and each bucket's pages go to the rank that owns it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "rankfold/comm/channel.h"
#include "rankfold/record/record.h"

namespace rankfold {

// A page leaves as soon as it is full, so sending overlaps with mapping. Rank r owns the buckets r,
// r + ranks, and so on.
class Exchange {
 public:
  enum class Scope : std::uint8_t { kAllRanks, kThisRank };

  // The most buckets whose open pages fit in an eighth of the budget; the same on every rank.
  static std::size_t most_buckets(const PagePool& pool);

  // Collective for kAllRanks, as close() is.
  Exchange(World& world, PagePool& pool, std::size_t buckets, Scope scope);

  std::size_t buckets() const { return open_.size(); }

  void add(std::size_t bucket, const Record& record) {
    Page& page = page_for(bucket, framing::framed_bound(record));
    page.set_end(framing::put(page.end(), record));
  }
  void add_framed(std::size_t bucket, std::string_view framed) {
    page_for(bucket, framed.size()).append(framed);
  }

  void close();

  // After close(): this rank's buckets, in order. Each is taken once.
  std::vector<std::size_t> own_buckets() const;
  std::unique_ptr<Spool> take(std::size_t bucket) { return std::move(received_[bucket / ranks_]); }

 private:
  Page& page_for(std::size_t bucket, std::size_t size) {
    if (open_[bucket].room() < size) [[unlikely]]
      turn_page(bucket, size);
    Page& page = open_[bucket];
    // The hardware does not follow this many streams.
    __builtin_prefetch(page.end() + size + 64, 1);
    return page;
  }
  void turn_page(std::size_t bucket, std::size_t size);
  void ship(std::size_t bucket);

  World& world_;
  PagePool& pool_;
  std::size_t rank_;
  std::size_t ranks_;
  std::vector<Page> open_;
  std::vector<std::unique_ptr<Spool>> received_;
  std::optional<Channel> channel_;
};

}  // namespace rankfold

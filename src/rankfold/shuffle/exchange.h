// The all-to-all: records go into numbered buckets, and each bucket's pages go to the rank that owns it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rankfold/record/record.h"
#include "rankfold/shuffle/outbox.h"

namespace rankfold {

// A page leaves as soon as it is full, so sending overlaps with mapping. Rank r owns the buckets r,
// r + ranks, and so on.
class Exchange {
 public:
  enum class Scope : std::uint8_t { kAllRanks, kThisRank };

  // In place of a record's bucket: the record is dropped.
  static constexpr std::size_t kNoBucket = ~std::size_t{0};

  // The most buckets whose open pages fit in an eighth of the budget; the same on every rank.
  static std::size_t most_buckets(const PagePool& pool);

  // Collective for kAllRanks, as gather_within_host(), close() and finish() are.
  Exchange(World& world, PagePool& pool, std::size_t buckets, Scope scope);

  std::size_t buckets() const { return open_.size(); }

  void add(std::size_t bucket, const Record& record) {
    Page& page = page_for(bucket, framing::framed_bound(record));
    page.set_end(framing::put(page.end(), record));
  }
  // Encodes in place, as framing::put() does.
  template <class PutKey, class PutValue>
  void add(std::size_t bucket, std::size_t bound, PutKey&& put_key, PutValue&& put_value) {
    Page& page = page_for(bucket, framing::framed_bound(bound));
    page.set_end(framing::put(page.end(), bound, put_key, put_value));
  }
  void add_framed(std::size_t bucket, std::string_view framed) {
    page_for(bucket, framed.size()).append(framed);
  }

  // Adds framed records. buckets_of(up to kBatch of them, where their buckets go) works ahead of the copying,
  // because a store whose address is not yet known holds up the loads that follow it.
  static constexpr std::size_t kBatch = 128;
  template <class BucketsOf>
  void add_batches(std::string_view records, BucketsOf buckets_of) {
    std::array<Record, kBatch> batch;
    std::array<std::size_t, kBatch> targets;
    const char* const end = records.data() + records.size();
    fetch_all(records);
    for (const char* at = records.data(); at != end;) {
      std::size_t count = 0;
      for (const char* ahead = at; count < kBatch && ahead != end; ahead = framing::end_of(batch[count++]))
        batch[count] = framing::get(ahead);
      buckets_of(std::span<const Record>(batch.data(), count), targets.data());
      for (std::size_t i = 0; i < count; at = framing::end_of(batch[i++])) {
        if (targets[i] != kNoBucket) add_framed(targets[i], {at, framing::end_of(batch[i])});
      }
    }
  }
  // Likewise, each to bucket_of(record).
  template <class BucketOf>
  void add_all(std::string_view records, BucketOf bucket_of) {
    add_batches(records, [&](std::span<const Record> batch, std::size_t* targets) {
      for (const Record& record : batch) *targets++ = bucket_of(record);
    });
  }

  // A page of framed records.
  void add_page(std::size_t bucket, Page page);

  // As in Outbox. The caller adds the records again.
  Outbox::Buckets gather_within_host();

  // No more will be added. Pages may still be on their way.
  void close();
  // After close(): this rank's buckets, in order. Each is taken once, which waits until it is whole.
  std::vector<std::size_t> own_buckets() const;
  std::unique_ptr<Spool> take(std::size_t bucket);
  // Sends the last pages that other ranks wait for.
  void finish();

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
  void ship_open_pages();

  World& world_;
  PagePool& pool_;
  std::size_t rank_;
  std::size_t ranks_;
  std::vector<Page> open_;
  std::size_t long_bucket_ = 0;  // No other has an open page that is larger than usual.
  std::vector<std::unique_ptr<Spool>> received_;
  std::optional<Outbox> outbox_;
};

}  // namespace rankfold

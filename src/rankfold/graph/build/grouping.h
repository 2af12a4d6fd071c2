// The shuffle's stores and its sort, for steps that use them outside the plan.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {

// Collective. Empties the store, and calls f(bucket, its records in order) for this rank's buckets, each in a
// segment of `outlet`. Keys ascend from one bucket to the next, and no key is in two.
inline void for_each_sorted_bucket(Context& context, RecordStore& store, Outlet& outlet,
                                   const std::function<void(std::size_t, SortedCursor&)>& f) {
  SortedBuckets buckets(context, store, SortedBuckets::Ties::kStayTogether);
  SortedCursor cursor(context.world, context.pool);
  buckets.for_each(outlet, [&](std::size_t bucket, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
    cursor.start(std::move(records));
    f(bucket, cursor);
  });
}

// Calls f(record) for each of a store that does not sort, and empties it.
template <class F>
void take_records(World& world, RecordStore& store, F f) {
  for (const std::unique_ptr<Spool> pages = store.take_pages(); !pages->empty(); world.poll()) {
    const Page page = pages->pop();
    framing::for_each(page.bytes(), [&](const Record& record, std::string_view /*framed*/) { f(record); });
  }
}

// Likewise, but the store keeps them.
template <class F>
void read_records(World& world, RecordStore& store, F f) {
  store.for_each([&](std::string_view records) {
    framing::for_each(records, [&](const Record& record, std::string_view /*framed*/) { f(record); });
    world.poll();
  });
}

// A side for join_now() that takes the records of such a store.
inline auto emptying(World& world, RecordStore& store) {
  return [&world, &store](RecordStore& side) {
    take_records(world, store, [&](const Record& record) { side.add_encoded(record); });
  };
}

// Gives out the Records of such a store, in one segment for each rank. The store keeps them.
inline void emit_records(World& world, RecordStore& store, Outlet& outlet) {
  outlet.begin_segment({static_cast<std::uint64_t>(world.rank())}, 0);
  store.for_each([&](std::string_view records) {
    std::array<Record, 256> batch;
    std::size_t count = 0;
    framing::for_each(records, [&](const Record& record, std::string_view /*framed*/) {
      batch[count++] = record;
      if (count == batch.size()) outlet.emit(std::span(batch).first(std::exchange(count, 0)));
    });
    outlet.emit(std::span(batch).first(count));
  });
  outlet.end_segment();
}

class Grouping {
 public:
  explicit Grouping(Context& context) : context_(context), store_(context.pool) {
    store_.reset_for_sorting(context.world);
  }

  template <class Key, class... Fields>
  void add(const Key& key, const Fields&... fields) {
    store_.add(key, fields...);
  }

  void for_each_bucket(const std::function<void(std::size_t, SortedCursor&)>& f) {
    Outlet nowhere(context_, {});
    for_each_sorted_bucket(context_, store_, nowhere, f);
  }

 private:
  Context& context_;
  RecordStore store_;
};

}  // namespace rankfold

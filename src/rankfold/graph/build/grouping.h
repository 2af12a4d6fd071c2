// The shuffle's sort, for the steps of loading that bring equal keys together.
#pragma once

#include <cstddef>
#include <functional>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {

// Collective. Empties the store, and calls f(bucket, its records in order) for this rank's buckets, each in a segment of `outlet`. Keys ascend from one bucket to the next, and no key is in two.
inline void for_each_sorted_bucket(Context& context, RecordStore& store, Outlet& outlet,
                                   const std::function<void(std::size_t, SortedCursor&)>& f) {
  SortedBuckets buckets(context, store, SortedBuckets::Ties::kStayTogether);
  SortedCursor cursor(context.world, context.pool);
  buckets.for_each(outlet, [&](std::size_t bucket, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
    cursor.start(std::move(records));
    f(bucket, cursor);
  });
}

class Grouping {
 public:
  explicit Grouping(Context& context) : context_(context), store_(context.pool) {
    store_.reset_for_sorting(context.world, false);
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

// The shuffle's sort, for the steps of loading that bring equal keys together.
#pragma once

#include <cstddef>
#include <functional>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {

class Grouping {
 public:
  explicit Grouping(Context& context) : context_(context), store_(context.pool) {
    store_.reset_for_sorting(context.world, false);
  }

  template <class Key, class... Fields>
  void add(const Key& key, const Fields&... fields) {
    store_.add(key, fields...);
  }

  // Collective. Calls f(bucket, its records in order) for this rank's buckets. Keys ascend from one bucket
  // to the next, and no key is in two.
  void for_each_bucket(const std::function<void(std::size_t, SortedCursor&)>& f) {
    SortedBuckets buckets(context_, store_, SortedBuckets::Ties::kStayTogether);
    SortedCursor cursor(context_.world, context_.pool);
    Outlet nowhere(context_, {});
    buckets.for_each(nowhere, [&](std::size_t bucket, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
      cursor.start(std::move(records));
      f(bucket, cursor);
    });
  }

 private:
  Context& context_;
  RecordStore store_;
};

}  // namespace rankfold

#include "rankfold/shuffle/sort.h"

#include <algorithm>
#include <numeric>

namespace rankfold {
namespace {

Splitters agree_on_splitters(Context& context, const RecordStore& store, SortedBuckets::Ties ties) {
  const std::size_t buckets = sort_buckets(context.world, context.pool, context.world.sum(store.bytes()));
  std::vector<Sample> samples = store.samples();
  if (ties == SortedBuckets::Ties::kStayTogether) {
    for (Sample& sample : samples)
      sample.bytes.resize(std::min<std::size_t>(sample.bytes.size(), sample.key_size));
  }
  std::string bounds = pack(Splitters::choose_bounds(gather_samples(context.world, samples), buckets));
  context.world.broadcast(bounds);
  return Splitters(unpack<std::vector<std::string>>(bounds));
}

}  // namespace

SortedBuckets::SortedBuckets(Context& context, RecordStore& store, Ties ties)
    : world_(context.world),
      ties_(ties),
      splitters_(agree_on_splitters(context, store, ties)),
      exchange_(context.world, context.pool, splitters_.buckets(), Exchange::Scope::kAllRanks),
      sent_(splitters_.buckets()) {
  for (const std::unique_ptr<Spool> pages = store.take_pages(); !pages->empty();) {
    exchange_.add_all(pages->pop().bytes(), [&](const Record& record) {
      const std::size_t bucket =
          splitters_.bucket_of(ties == Ties::kMaySplit ? framing::joined(record) : record.key);
      ++sent_[bucket];
      return bucket;
    });
  }
  exchange_.close();
}

void SortedBuckets::for_each(Outlet& outlet,
                             const std::function<void(std::size_t, std::unique_ptr<Spool>, bool)>& f) {
  for (const std::size_t bucket : exchange_.own_buckets()) {
    outlet.begin_segment({bucket}, static_cast<double>(bucket) / static_cast<double>(exchange_.buckets()));
    f(bucket, exchange_.take(bucket), ties_ == Ties::kMaySplit && splitters_.is_uniform(bucket));
    outlet.end_segment();
  }
  exchange_.finish();
}

std::vector<std::uint64_t> SortedBuckets::records_before() {
  std::vector<std::uint64_t> counts = sent_;
  world_.all_reduce(counts, World::Op::kSum);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::uint64_t{0});
  return counts;
}

void StoringStep::open(std::size_t input) {
  store_.reset(inputs()[input].from->is_ordered(), samples_per_rank(context().world, context().pool));
}

void SortStep::open(std::size_t input) {
  StoringStep::open(input);
  if (limit_ > kAll / 4) return;
  store().on_new_page = [this] {
    if (store().count() > 2 * limit_ && !pruning_) prune();
  };
}

// Keeps this rank's first `limit_` records, and from then on only those that come before the last of them.
void SortStep::prune() {
  pruning_ = true;
  store().filter = nullptr;
  SortedCursor cursor(context().world, context().pool);
  cursor.start(store().take_pages());
  for (; store().count() < limit_; cursor.advance()) {
    store().add_encoded(cursor.record());
    if (store().count() == limit_) cutoff_ = framing::joined(cursor.record());
  }
  store().filter = [this](const Record& record) { return framing::joined(record) < cutoff_; };
  pruning_ = false;
}

void SortStep::close(std::size_t /*input*/) {
  if (store().count() > limit_) prune();
  buckets_.emplace(context(), store(), SortedBuckets::Ties::kMaySplit);
}

void SortStep::produce(Outlet& outlet) {
  const std::vector<std::uint64_t> before =
      limit_ != kAll ? buckets_->records_before() : std::vector<std::uint64_t>();
  SortedReader reader(context().world, context().pool);
  buckets_->for_each(outlet, [&](std::size_t bucket, std::unique_ptr<Spool> records, bool is_uniform) {
    reader.start(std::move(records), is_uniform);
    for (std::uint64_t left = before.empty() ? kAll : limit_ - std::min(limit_, before[bucket]); left > 0;) {
      std::span<const Record> batch = reader.next();
      if (batch.empty()) break;
      batch = batch.first(std::min<std::uint64_t>(batch.size(), left));
      outlet.emit(batch);
      left -= batch.size();
    }
  });
  buckets_.reset();
}

void GroupStep::close(std::size_t /*input*/) {
  buckets_.emplace(context(), store(), SortedBuckets::Ties::kStayTogether);
}

void GroupStep::produce(Outlet& outlet) {
  SortedCursor cursor(context().world, context().pool);
  const std::array<SortedCursor*, 1> item{&cursor};
  buckets_->for_each(outlet,
                     [&](std::size_t /*bucket*/, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
                       cursor.start(std::move(records));
                       outlet.emit(std::span(item));
                     });
  buckets_.reset();
}

}  // namespace rankfold

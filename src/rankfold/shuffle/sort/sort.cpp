#include "rankfold/shuffle/sort/sort.h"

#include <algorithm>
#include <numeric>

namespace rankfold {

SortedBuckets::SortedBuckets(Context& context, RecordStore& store, Ties ties, std::uint64_t limit)
    : context_(context),
      compared_(ties == Ties::kMaySplit ? Compared::kWholeRecord : Compared::kKey),
      limit_(limit),
      source_(context, store, compared_parts(store.samples(), compared_), compared_),
      rounds_(context, {&source_}) {
  send_round();
}

void SortedBuckets::send_round() {
  World& world = context_.world;
  const RangeEnd end = rounds_.end();
  std::vector<Sample> samples = source_.take_samples(end);
  const std::uint64_t bytes = world.sum(weight_of(samples));
  const Division division =
      even_division(bytes, sort_buckets(world.ranks(), context_.pool, bytes), world.ranks());
  splitters_ = Splitters(bounds_at(find_quantiles(world, context_.memory, std::move(samples), division)));

  Exchange& exchange =
      exchange_.emplace(world, context_.pool, splitters_.buckets(), Exchange::Scope::kAllRanks);
  std::vector<std::uint64_t> counts(splitters_.buckets() + 1);
  source_.take_records(end, [&](std::string_view records) {
    static_assert(Exchange::kBatch <= Splitters::kBatch);
    exchange.add_batches(records, [&](std::span<const Record> batch, std::size_t* buckets) {
      splitters_.buckets_of(batch, compared_, buckets);
      for (const std::size_t bucket : std::span(buckets, limit_ == kAll ? 0 : batch.size())) ++counts[bucket];
    });
  });
  exchange.close();
  if (limit_ == kAll) return;
  world.all_reduce(counts, World::Op::kSum);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), records_before_.back());
  records_before_ = std::move(counts);
}

void SortedBuckets::for_each(Outlet& outlet,
                             const std::function<void(std::size_t, std::unique_ptr<Spool>, bool)>& f) {
  while (true) {
    for (const std::size_t bucket : exchange_->own_buckets()) {
      outlet.begin_segment({first_bucket_ + bucket}, rounds_.fraction_before(bucket, splitters_.buckets()));
      f(first_bucket_ + bucket, exchange_->take(bucket),
        compared_ == Compared::kWholeRecord && splitters_.is_uniform(bucket));
      outlet.end_segment();
    }
    exchange_->finish();
    exchange_.reset();
    if (rounds_.is_last() || records_before_.back() >= limit_) return;
    first_bucket_ += splitters_.buckets();
    rounds_.advance();
    send_round();
  }
}

std::uint64_t SortedBuckets::allowance(std::size_t bucket) const {
  return limit_ == kAll ? kAll : limit_ - std::min(limit_, records_before_[bucket - first_bucket_]);
}

void StoringStep::open(std::size_t input) {
  store_.reset_for_sorting(context().world);
  store_.set_with_positions(inputs()[input].from->is_ordered());
}

void SortStep::open(std::size_t input) {
  StoringStep::open(input);
  if (limit_ > kAll / 4) return;
  store().on_new_page = [this] {
    if (store().count() > 2 * limit_ && !pruning_ && !store().has_runs()) prune();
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
    if (store().count() < limit_) continue;
    cutoff_ = framing::joined(cursor.record());
    store().last_prefix = order_prefix(cursor.record().key.data(), cursor.record().key.size());
  }
  store().filter = [this](const Record& record) { return framing::joined(record) < cutoff_; };
  pruning_ = false;
}

void SortStep::close(std::size_t /*input*/) {
  if (store().count() > limit_ && !store().has_runs()) prune();
  buckets_.emplace(context(), store(), SortedBuckets::Ties::kMaySplit, limit_);
}

void SortStep::produce(Outlet& outlet) {
  SortedReader reader(context().world, context().pool);
  buckets_->for_each(outlet, [&](std::size_t bucket, std::unique_ptr<Spool> records, bool is_uniform) {
    reader.start(std::move(records), is_uniform);
    for (std::uint64_t left = buckets_->allowance(bucket); left > 0;) {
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

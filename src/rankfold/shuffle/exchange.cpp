#include "rankfold/shuffle/exchange.h"

#include <algorithm>

namespace rankfold {

std::size_t Exchange::most_buckets(const PagePool& pool) {
  return std::clamp<std::size_t>(pool.memory().limit() / 8 / pool.page_size(), 8, 2048);
}

Exchange::Exchange(World& world, PagePool& pool, std::size_t buckets, Scope scope)
    : world_(world),
      pool_(pool),
      rank_(scope == Scope::kAllRanks ? static_cast<std::size_t>(world.rank()) : 0),
      ranks_(scope == Scope::kAllRanks ? world.ranks() : 1),
      open_(buckets) {
  for (std::size_t bucket = rank_; bucket < buckets; bucket += ranks_)
    received_.push_back(std::make_unique<Spool>(pool));
  if (ranks_ == 1) return;
  outbox_.emplace(world, pool, buckets, [this](std::size_t bucket, Page page) {
    received_[bucket / ranks_]->push(std::move(page));
  });
}

void Exchange::turn_page(std::size_t bucket, std::size_t size) {
  add_page(bucket, std::exchange(open_[bucket], {}));
  if (size > pool_.page_room()) {
    Page& last = open_[long_bucket_];
    if (last.footprint() > pool_.page_size()) add_page(long_bucket_, std::exchange(last, {}));
    long_bucket_ = bucket;
  }
  open_[bucket] = pool_.allocate(size);
}

void Exchange::add_page(std::size_t bucket, Page page) {
  if (page.empty()) return;
  if (outbox_) {
    outbox_->send(bucket, std::move(page));
  } else {
    received_[bucket]->push(std::move(page));
    world_.poll();
  }
}

void Exchange::ship_open_pages() {
  for (std::size_t step = 0; step < buckets(); ++step) {
    const std::size_t bucket = (step + rank_) % buckets();
    add_page(bucket, std::exchange(open_[bucket], {}));
  }
}

Outbox::Buckets Exchange::gather_within_host() {
  ship_open_pages();
  return outbox_ ? outbox_->gather_within_host() : Outbox::Buckets();
}

void Exchange::close() {
  ship_open_pages();
  if (outbox_) outbox_->close();
}

std::unique_ptr<Spool> Exchange::take(std::size_t bucket) {
  if (outbox_) outbox_->await(bucket);
  return std::move(received_[bucket / ranks_]);
}

void Exchange::finish() {
  if (outbox_) outbox_->finish();
}

std::vector<std::size_t> Exchange::own_buckets() const {
  std::vector<std::size_t> own;
  for (std::size_t bucket = rank_; bucket < buckets(); bucket += ranks_) own.push_back(bucket);
  return own;
}

}  // namespace rankfold

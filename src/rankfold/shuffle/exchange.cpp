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
  channel_.emplace(world, pool, [this](int /*sender*/, Page page) {
    const auto place = pop_trailer<std::uint64_t>(page);
    received_[place]->push(std::move(page));
  });
}

void Exchange::turn_page(std::size_t bucket, std::size_t size) {
  ship(bucket);
  open_[bucket] = pool_.allocate(size);
}

void Exchange::ship(std::size_t bucket) {
  Page page = std::exchange(open_[bucket], {});
  if (page.empty()) return;
  if (channel_) {
    push_trailer(page, std::uint64_t{bucket / ranks_});
    channel_->send(static_cast<int>(bucket % ranks_), std::move(page));
  } else {
    received_[bucket]->push(std::move(page));
    world_.poll();
  }
}

void Exchange::close() {
  // Each rank starts at another bucket, so that they do not all send to the same rank at once.
  for (std::size_t step = 0; step < buckets(); ++step) ship((step + rank_) % buckets());
  if (channel_) channel_->close();
  channel_.reset();
}

std::vector<std::size_t> Exchange::own_buckets() const {
  std::vector<std::size_t> own;
  for (std::size_t bucket = rank_; bucket < buckets(); bucket += ranks_) own.push_back(bucket);
  return own;
}

}  // namespace rankfold

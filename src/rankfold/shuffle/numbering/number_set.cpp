#include "rankfold/shuffle/numbering/number_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

namespace rankfold {
namespace {

// Each rank has a few pages at least, and a page of the bitmap fits in one of the pool.
unsigned choose_page_bits(const Context& context, std::uint64_t bound) {
  const std::uint64_t numbers =
      std::min<std::uint64_t>(bound / context.world.ranks() / 4, std::uint64_t{8} * context.pool.page_room());
  return static_cast<unsigned>(std::countr_zero(std::bit_floor(std::max<std::uint64_t>(numbers, 512))));
}

}  // namespace

NumberSetStep::NumberSetStep(Context& context, std::uint64_t bound, std::shared_ptr<NumberSetStep> base)
    : Step(context, "mark"),
      bound_(bound),
      page_bits_(choose_page_bits(context, bound)),
      base_(std::move(base)),
      pages_(context.pool) {
  if (base_ && !base_->is_reproducible()) mark_irreproducible();
}

void NumberSetStep::refuse(std::uint64_t number) const {
  throw Error(
      fmt::format("no record has the number {}, since there are {} and they count from 0.", number, bound_));
}

// A bucket's pages are made at once, in an eighth of the budget.
void NumberSetStep::open(std::size_t /*input*/) {
  const std::size_t ranks = context().world.ranks();
  const std::uint64_t wanted = divide_up(bound_ / ranks, context().memory.limit());
  const std::size_t most = std::max<std::size_t>(Exchange::most_buckets(context().pool) / ranks, 1);
  buckets_ = ranks * std::clamp<std::uint64_t>(wanted, 1, most);
  exchange_.emplace(context().world, context().pool, buckets_, Exchange::Scope::kAllRanks);
}

void NumberSetStep::close(std::size_t /*input*/) {
  Exchange& exchange = exchange_.value();
  exchange.close();
  for (const std::size_t bucket : exchange.own_buckets()) make_pages(bucket, *exchange.take(bucket));
  exchange.finish();
  exchange_.reset();
  base_.reset();
  size_ = context().world.sum(size_);
}

void NumberSetStep::make_pages(std::size_t bucket, Spool& numbers) {
  const std::size_t bytes = divide_up(page_count(), buckets_) * page_bytes();
  context().memory.require(bytes, "a bit for each record");
  const Buffer bitmap(context().memory, bytes);
  const auto bits_of = [&](std::uint64_t page) { return bitmap.data() + (page / buckets_ * page_bytes()); };
  for (std::uint64_t page = bucket; base_ && page < page_count(); page += buckets_)
    std::ranges::copy(base_->pages_.read({page}).bytes(), bits_of(page));

  for (; !numbers.empty(); context().world.poll()) {
    const Page page = numbers.pop();
    for (const char* at = page.data(); at != page.end(); at += sizeof(std::uint64_t)) {
      const auto number = load<std::uint64_t>(at);
      char& byte = bits_of(number >> page_bits_)[(number / 8) & (page_bytes() - 1)];
      byte = static_cast<char>(byte | (1 << (number % 8)));
    }
  }

  for (std::uint64_t page = bucket; page < page_count(); page += buckets_) {
    const std::uint64_t before = size_;
    for (std::size_t at = 0; at < page_bytes(); at += sizeof(std::uint64_t))
      size_ += static_cast<std::uint64_t>(std::popcount(load<std::uint64_t>(bits_of(page) + at)));
    if (size_ > before) pages_.add({page}, {bits_of(page), page_bytes()});
    context().world.poll();
  }
}

}  // namespace rankfold

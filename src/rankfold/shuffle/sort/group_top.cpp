#include "rankfold/shuffle/sort/group_top.h"

#include <string>
#include <vector>

namespace rankfold {
namespace {

// Calls take(records) with the first `count` of each group of sorted records.
template <class Take>
void take_first_of_each(SortedReader& reader, std::uint64_t count, Take take) {
  std::vector<Record> kept;
  std::string last_group;  // Of the batch before.
  std::uint64_t seen = 0;
  for (std::span<const Record> batch = reader.next(); !batch.empty(); batch = reader.next()) {
    kept.clear();
    std::string_view group = last_group;
    for (const Record& record : batch) {
      seen = std::exchange(group, record.key) == record.key ? seen + 1 : 1;
      if (seen <= count) kept.push_back(record);
    }
    last_group = batch.back().key;
    take(std::span(kept));
  }
}

}  // namespace

GroupTopStep::GroupTopStep(Context& context, std::uint64_t count)
    : Step(context, "top " + std::to_string(count) + " of each group"),
      count_(count),
      arrivals_(context.pool),
      candidates_(context.pool),
      settled_(context.pool) {}

void GroupTopStep::open(std::size_t input) {
  arrivals_.reset();
  arrivals_.set_with_positions(inputs()[input].from->is_ordered());
  arrivals_.on_new_page = [this] { sift_arrivals(); };
  candidates_.reset();
  settled_.reset_for_sorting(context().world);
  sieve_ = std::make_unique<Sieve>(context().memory, count_, context().memory.limit() / 4);
}

void GroupTopStep::sift_arrivals() {
  for (const std::unique_ptr<Spool> pages = arrivals_.take_pages(); !pages->empty();)
    sift(pages->pop().bytes(), journal_);
}

void GroupTopStep::restore(std::size_t /*input*/, const Record& record) {
  Page page = context().pool.allocate(framing::framed_bound(record));
  page.set_end(framing::put(page.end(), record));
  sift(page.bytes(), nullptr);
}

void GroupTopStep::sift(std::string_view records, Journal* journal) {
  if (count_ == 0) return;
  sieve_->sift(records, [&](const Record& record) {
    if (journal != nullptr) journal->add(record);
    candidates_.add_encoded(record);
  });
  if (candidates_.bytes() > context().memory.limit() / 8) settle_candidates();
}

void GroupTopStep::settle_candidates() {
  std::uint64_t ties = 0;
  for (const std::unique_ptr<Spool> pages = candidates_.take_pages(); !pages->empty(); context().world.poll())
    ties += sieve_->sift_again(pages->pop().bytes(),
                               [&](const Record& record) { candidates_.add_encoded(record); });
  const auto settle = [&](const Record& record) { settled_.add_encoded(record); };
  // Where the sieve cannot tell records apart, a sort does, or all of a large group would go to one rank.
  if (sieve_->is_useless() ? candidates_.count() / 2 > count_ : ties > candidates_.count() / 2) {
    SortedReader reader(context().world, context().pool);
    reader.start(candidates_.take_pages());
    return take_first_of_each(reader, count_, [&](std::span<const Record> records) {
      std::ranges::for_each(records, settle);
      context().world.poll();
    });
  }
  for (const std::unique_ptr<Spool> pages = candidates_.take_pages(); !pages->empty(); context().world.poll())
    framing::for_each(pages->pop().bytes(),
                      [&](const Record& record, std::string_view /*framed*/) { settle(record); });
}

void GroupTopStep::close(std::size_t /*input*/) {
  sift_arrivals();
  settle_candidates();
  sieve_.reset();
  buckets_.emplace(context(), settled_, SortedBuckets::Ties::kStayTogether);
}

void GroupTopStep::produce(Outlet& outlet) {
  SortedReader reader(context().world, context().pool);
  buckets_->for_each(
      outlet, [&](std::size_t /*bucket*/, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
        reader.start(std::move(records));
        take_first_of_each(reader, count_, [&](std::span<const Record> first) { outlet.emit(first); });
      });
  buckets_.reset();
}

}  // namespace rankfold

#include "rankfold/shuffle/outbox.h"

#include <algorithm>
#include <array>

#include "rankfold/comm/traffic.h"

namespace rankfold {

Outbox::Outbox(World& world, PagePool& pool, std::size_t buckets, const Receive& receive)
    : world_(world),
      pool_(pool),
      sent_(buckets),
      received_(buckets),
      channel_(
          world, pool,
          [this, receive](int /*sender*/, Page page) {
            const auto bucket = pop_trailer<std::uint64_t>(page);
            ++received_[bucket];
            receive(bucket, std::move(page));
          },
          [this] { send_backlog(); }) {}

bool Outbox::is_for_other_host(std::size_t bucket) const {
  const std::span<const int> leaders = host_leaders(world_);
  return leaders[bucket % world_.ranks()] != leaders[static_cast<std::size_t>(world_.rank())];
}

void Outbox::send(std::size_t bucket, Page page) {
  ++sent_[bucket];
  if (is_for_other_host(bucket)) bytes_for_other_hosts_ += page.size();
  if (owner_of(bucket) == world_.rank() || (backlog_.empty() && channel_.has_room())) {
    if (backlog_.empty()) is_held_up_ = false;
    post(bucket, std::move(page));
  } else {
    // Each rank begins a round of buckets at its neighbour, so that they do not all send to one at once.
    const std::size_t ranks = world_.ranks();
    const std::size_t turn =
        (bucket / ranks * ranks) + ((bucket + ranks - static_cast<std::size_t>(world_.rank())) % ranks);
    Waiting& waiting = backlog_[turn];
    if (!waiting.pages) waiting = {bucket, std::make_unique<Spool>(pool_)};
    backlog_bytes_ += page.size();
    waiting.pages->push(std::move(page));
  }
  world_.poll();
  const auto is_short = [&] { return backlog_bytes_ <= pool_.memory().limit() / 4; };
  if (!is_short()) wait_for_link(is_short);
}

void Outbox::post(std::size_t bucket, Page page) {
  push_trailer(page, std::uint64_t{bucket});
  channel_.post(owner_of(bucket), std::move(page), is_held_up_ ? Packing::kCompressed : Packing::kPlain);
}

void Outbox::send_backlog() {
  while (!backlog_.empty() && channel_.has_room()) {
    const Waiting& first = backlog_.begin()->second;
    Page page = first.pages->pop();
    backlog_bytes_ -= page.size();
    post(first.bucket, std::move(page));
    if (first.pages->empty()) backlog_.erase(backlog_.begin());
  }
}

void Outbox::wait_for_link(const std::function<bool()>& done) {
  is_held_up_ = !done();
  channel_.wait_for_link(done);
}

Outbox::Buckets Outbox::gather_within_host() {
  const std::span<const int> leaders = host_leaders(world_);
  std::vector<int> neighbours;
  for (int rank = 0; rank < world_.size(); ++rank) {
    if (leaders[static_cast<std::size_t>(rank)] == leaders[static_cast<std::size_t>(world_.rank())])
      neighbours.push_back(rank);
  }
  if (neighbours.size() == world_.ranks()) return {};

  const auto can_be_combined = [&](const auto& entry) {
    return neighbours.size() > 1 && is_for_other_host(entry.second.bucket);
  };
  std::array<std::uint64_t, 2> waiting_and_all{0, bytes_for_other_hosts_};
  for (const auto& entry : backlog_)
    waiting_and_all[0] += can_be_combined(entry) ? entry.second.pages->bytes() : 0;
  world_.all_reduce(waiting_and_all, World::Op::kSum);
  if (4 * waiting_and_all[0] <= waiting_and_all[1]) return {};

  std::vector<Waiting> taken;
  for (auto& entry : backlog_) {
    if (!can_be_combined(entry)) continue;
    backlog_bytes_ -= entry.second.pages->bytes();
    sent_[entry.second.bucket] -= entry.second.pages->page_count();
    taken.push_back(std::move(entry.second));
  }
  std::erase_if(backlog_, [](const auto& entry) { return !entry.second.pages; });
  Buckets gathered;
  Channel within(world_, pool_, [&](int /*sender*/, Page page) {
    std::unique_ptr<Spool>& pages = gathered[pop_trailer<std::uint64_t>(page)];
    if (!pages) pages = std::make_unique<Spool>(pool_);
    pages->push(std::move(page));
  });
  for (const auto& [bucket, pages] : taken) {
    while (!pages->empty()) {
      Page page = pages->pop();
      push_trailer(page, std::uint64_t{bucket});
      within.send(neighbours[(bucket + (bucket / world_.ranks())) % neighbours.size()], std::move(page));
    }
  }
  within.close();
  return gathered;
}

void Outbox::close() { world_.all_reduce(sent_, World::Op::kSum); }

void Outbox::await(std::size_t bucket) {
  wait_for_link([&] { return received_[bucket] == sent_[bucket]; });
}

void Outbox::finish() {
  wait_for_link([&] { return backlog_.empty(); });
  channel_.close();
}

}  // namespace rankfold

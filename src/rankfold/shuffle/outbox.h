// The pages of an exchange on their way to the ranks that own their buckets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "rankfold/comm/channel.h"

namespace rankfold {

// A page that finds the link busy waits in a backlog, which empties during polls, earliest bucket first. So
// a rank maps on while its link lags, and reduces its first buckets while the later ones are still coming.
class Outbox {
 public:
  using Buckets = std::map<std::size_t, std::unique_ptr<Spool>>;
  // Under the rules of a Channel's handler.
  using Receive = std::function<void(std::size_t bucket, Page page)>;

  Outbox(World& world, PagePool& pool, std::size_t buckets, const Receive& receive);

  // Polls, and waits only while the backlog takes a quarter of the budget.
  void send(std::size_t bucket, Page page);

  // The rest are collective, but for await().
  // If much of what is bound for other hosts still waits, takes it back and deals it by bucket to the ranks
  // of this host, so that they can combine it before they send it again.
  Buckets gather_within_host();
  // No more will be sent.
  void close();
  // After close(): returns when every page of one of this rank's buckets has been received.
  void await(std::size_t bucket);
  // After close(): returns when every page has been received.
  void finish();

 private:
  struct Waiting {
    std::size_t bucket;
    std::unique_ptr<Spool> pages;
  };

  int owner_of(std::size_t bucket) const { return static_cast<int>(bucket % world_.ranks()); }
  bool is_for_other_host(std::size_t bucket) const;
  void post(std::size_t bucket, Page page);
  void send_backlog();
  void wait_for_link(const std::function<bool()>& done);

  World& world_;
  PagePool& pool_;
  std::map<std::size_t, Waiting> backlog_;  // By turn.
  std::uint64_t backlog_bytes_ = 0;
  std::uint64_t bytes_for_other_hosts_ = 0;
  // For each bucket: this rank's pages, and after close() those of all ranks.
  std::vector<std::uint64_t> sent_;
  std::vector<std::uint64_t> received_;
  // The rank has lately had to wait, so compressing costs it nothing.
  bool is_held_up_ = false;
  Channel channel_;
};

}  // namespace rankfold

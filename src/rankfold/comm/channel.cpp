#include "rankfold/comm/channel.h"

#include <algorithm>

#include "rankfold/comm/mailbox.h"

namespace rankfold {
namespace {

void wait_for_sends(World& world, const std::function<bool()>& done) {
  Traffic& traffic = world.mailbox().traffic;
  const double before = traffic.seconds_waiting;
  world.wait_until(done);
  traffic.seconds_blocked += traffic.seconds_waiting - before;
}

}  // namespace

Channel::Channel(World& world, PagePool& pool, Handler handler)
    : world_(world),
      pool_(pool),
      handler_(std::move(handler)),
      tag_(world.mailbox().listen(pool, handler_)) {}

Channel::~Channel() { world_.mailbox().stop_listening(tag_); }

void Channel::send(int rank, Page page) {
  Mailbox& mailbox = world_.mailbox();
  const std::size_t bound = std::min(128 * pool_.page_size(), pool_.memory().limit() / 16);
  if (rank == world_.rank()) {
    handler_(rank, std::move(page));
  } else {
    // Pages pile up only when the network is slower than the rank, and then compressing costs time that
    // would be spent waiting.
    mailbox.send(rank, tag_, std::move(page), mailbox.bytes_sending() > bound / 2);
  }
  world_.poll();
  if (mailbox.bytes_sending() > bound)
    wait_for_sends(world_, [&] { return mailbox.bytes_sending() <= bound; });
}

void Channel::send_small(int rank, std::string bytes) {
  if (rank == world_.rank()) {
    handler_(rank, pool_.copy_of(bytes));
  } else {
    world_.mailbox().send(rank, tag_, std::move(bytes));
  }
}

void Channel::close() {
  const Mailbox& mailbox = world_.mailbox();
  wait_for_sends(world_, [&] { return !mailbox.is_sending(tag_); });
  world_.sync();
  world_.wait_until([&] { return !mailbox.is_receiving(tag_); });
  world_.poll();
}

}  // namespace rankfold

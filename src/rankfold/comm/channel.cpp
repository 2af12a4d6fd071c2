#include "rankfold/comm/channel.h"

#include <algorithm>

#include "rankfold/comm/mailbox.h"

namespace rankfold {

Channel::Channel(World& world, PagePool& pool, Handler handler)
    : world_(world),
      pool_(pool),
      handler_(std::move(handler)),
      tag_(world.mailbox().listen(pool, handler_)) {}

Channel::~Channel() { world_.mailbox().stop_listening(tag_); }

void Channel::send(int rank, Page page) {
  Mailbox& mailbox = world_.mailbox();
  if (rank == world_.rank()) {
    handler_(rank, std::move(page));
  } else {
    mailbox.send(rank, tag_, std::move(page));
  }
  world_.poll();
  const std::size_t bound = std::min(128 * pool_.page_size(), pool_.memory().limit() / 16);
  if (mailbox.bytes_sending() > bound) world_.wait_until([&] { return mailbox.bytes_sending() <= bound; });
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
  world_.wait_until([&] { return !mailbox.is_sending(tag_); });
  world_.sync();
  world_.wait_until([&] { return !mailbox.is_receiving(tag_); });
  world_.poll();
}

}  // namespace rankfold

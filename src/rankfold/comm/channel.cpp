#include "rankfold/comm/channel.h"

#include <algorithm>

#include "rankfold/comm/mailbox.h"

namespace rankfold {

Channel::Channel(World& world, PagePool& pool, Handler handler, std::function<void()> supply)
    : world_(world),
      pool_(pool),
      handler_(std::move(handler)),
      tag_(world.mailbox().listen(pool, handler_, std::move(supply))) {}

Channel::~Channel() { world_.mailbox().stop_listening(tag_); }

std::size_t Channel::most_in_flight() const {
  return std::min(128 * pool_.page_size(), pool_.memory().limit() / 16);
}

bool Channel::has_room() const {
  const Mailbox& mailbox = world_.mailbox();
  return mailbox.bytes_sending() < most_in_flight() && mailbox.has_room_on_link(pool_.page_size());
}

void Channel::post(int rank, Page page, Packing packing) {
  if (rank == world_.rank()) {
    handler_(rank, std::move(page));
  } else {
    world_.mailbox().send(rank, tag_, std::move(page), packing);
  }
}

void Channel::send(int rank, Page page) {
  const Mailbox& mailbox = world_.mailbox();
  const std::size_t bound = most_in_flight();
  // Pages pile up only when the network is slower than the rank, and then compressing costs time that would
  // be spent waiting.
  post(rank, std::move(page), mailbox.bytes_sending() > bound / 2 ? Packing::kCompressed : Packing::kPlain);
  world_.poll();
  if (mailbox.bytes_sending() > bound) wait_for_link([&] { return mailbox.bytes_sending() <= bound; });
}

void Channel::wait_for_link(const std::function<bool()>& done) {
  Traffic& traffic = world_.mailbox().traffic;
  const double before = traffic.seconds_waiting;
  world_.wait_until(done);
  traffic.seconds_blocked += traffic.seconds_waiting - before;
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
  wait_for_link([&] { return !mailbox.is_sending(tag_); });
  world_.sync();
  world_.wait_until([&] { return !mailbox.is_receiving(tag_); });
  world_.poll();
}

}  // namespace rankfold

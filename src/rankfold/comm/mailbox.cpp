#include "rankfold/comm/mailbox.h"

#include <algorithm>

#include "rankfold/comm/channel.h"

namespace rankfold {
namespace {

// The least that the MPI standard guarantees.
constexpr int kLargestTag = 32767;
// For each tag, the receives that may hold a page at one time.
constexpr std::size_t kMostReceives = 32;
// No receive is begun beside one that is longer than this.
constexpr std::size_t kLongMessage = 128 * kKiB;
constexpr std::chrono::microseconds kRest(50);
constexpr std::chrono::milliseconds kPrompt(15);

}  // namespace

int Mailbox::listen(PagePool& pool, Handler handler, std::function<void()> supply) {
  do {
    last_tag_ = (last_tag_ % kLargestTag) + 1;
  } while (listeners_.contains(last_tag_));
  listeners_.emplace(last_tag_, Listener{&pool, std::move(handler), std::move(supply)});
  return last_tag_;
}

void Mailbox::send(int rank, int tag, Page page, Packing packing) {
  if (page.data() == nullptr) return send(rank, tag, std::string());
  traffic.bytes_sent += page.size();
  if (hosts.is_remote(rank)) {
    packer_.pack(page, packing);
    traffic.network_bytes += page.size();
  }
  start_send({std::move(page), {}, rank, tag});
}

void Mailbox::send(int rank, int tag, std::string bytes) {
  if (tag != kAlarmTag) {
    traffic.bytes_sent += bytes.size();
    if (hosts.is_remote(rank)) PagePacker::pack(bytes);
  }
  start_send({{}, std::move(bytes), rank, tag});
}

bool Mailbox::is_sending(int tag) const {
  return std::ranges::any_of(outgoing_,
                             [&](const Message& held) { return tag == MPI_ANY_TAG || held.tag == tag; });
}

bool Mailbox::is_receiving(int tag) const {
  return tag == MPI_ANY_TAG ? !inboxes_.empty() : inboxes_.contains(tag);
}

void Mailbox::start_send(Message message) {
  const int count = mpi_count(message.bytes().size());
  Message& held = outgoing_.emplace_back(std::move(message));
  MPI_Issend(held.bytes().data(), count, MPI_BYTE, held.rank, held.tag, communicator_, &held.request);
  hosts.ring(held.rank);
  bytes_sending_ += held.bytes().size();
  if (hosts.is_remote(held.rank)) link_bytes_ += held.page.size();
}

// Over TCP, each call to MPI that finds nothing costs a system call, so there are few.
bool Mailbox::progress() {
  if (Bells* const bells = hosts.bells(); bells != nullptr && bells->answer()) quiet_polls_ = 0;
  bool active = finish_sends();
  for (const auto& [tag, listener] : listeners_) {
    if (listener.supply && !discarding_) listener.supply();
  }
  active |= match_arrivals();
  for (auto& [tag, inbox] : inboxes_) active |= receive(tag, inbox);
  std::erase_if(inboxes_, [](const auto& entry) {
    return entry.second.arriving.empty() && entry.second.waiting.empty();
  });
  quiet_polls_ = active ? 0 : quiet_polls_ + 1;
  last_progress_ = std::chrono::steady_clock::now();
  return active;
}

// A call to MPI may only fetch what the next call finds, so one quiet poll proves nothing. The later parts of
// a long message ring no bell.
bool Mailbox::will_be_rung() const {
  return hosts.bells() != nullptr && hosts.is_only_host() && quiet_polls_ >= 2 &&
         std::ranges::all_of(inboxes_, [](const auto& entry) { return entry.second.arriving.empty(); });
}

// On a crowded host, Open MPI gives the core away in every call that finds nothing.
bool Mailbox::is_due() const {
  const bool is_needless = will_be_rung() && !hosts.bells()->has_rung();
  return std::chrono::steady_clock::now() - last_progress_ >=
         (is_needless ? kUntilRung.shortest_sleep : kRest);
}

const Pace& Mailbox::pace() const {
  if (!hosts.is_crowded()) return kOwnCore;
  return will_be_rung() ? kUntilRung : kSharedCore;
}

// Notes and collectives queue behind the pages on a link, so its window grows only while pages are prompt.
void Mailbox::note_sent(const Message& message) {
  bytes_sending_ -= message.bytes().size();
  if (!hosts.is_remote(message.rank)) return;
  const std::size_t size = message.page.size();
  if (std::chrono::steady_clock::now() - message.start > kPrompt) {
    link_window_ -= std::min(link_window_, size / 2);
  } else if (link_window_ <= 2 * link_bytes_) {
    link_window_ += size;
  }
  link_bytes_ -= size;
}

bool Mailbox::finish_sends() {
  if (outgoing_.empty()) return false;
  std::vector<MPI_Request> requests;
  requests.reserve(outgoing_.size());
  for (const Message& message : outgoing_) requests.push_back(message.request);
  std::vector<int> finished(requests.size());
  int count = 0;
  MPI_Testsome(mpi_count(requests.size()), requests.data(), &count, finished.data(), MPI_STATUSES_IGNORE);
  auto request = requests.begin();
  return std::erase_if(outgoing_, [&](const Message& message) {
           if (*request++ != MPI_REQUEST_NULL) return false;
           note_sent(message);
           return true;
         }) > 0;
}

// A probe for any tag takes the first message in MPI's queue, so it never searches the queue.
bool Mailbox::match_arrivals() {
  for (bool any = false;; any = true) {
    int found = 0;
    Matched matched{};
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &found, &matched.handle, &status);
    if (found == 0) return any;
    matched.rank = status.MPI_SOURCE;
    MPI_Get_count(&status, MPI_BYTE, &matched.size);
    inboxes_[status.MPI_TAG].waiting.push_back(matched);
  }
}

// Goes on for as long as receives finish at once, as those of notes do.
bool Mailbox::receive(int tag, Inbox& inbox) {
  const auto listener = listeners_.find(tag);
  PagePool* const pool = !discarding_ && listener != listeners_.end() ? listener->second.pool : nullptr;
  const bool is_wanted = pool != nullptr || discarding_ || tag == kAlarmTag;
  const auto has_room = [&] {
    return inbox.arriving.empty() ||
           (inbox.arriving.size() < kMostReceives && inbox.arriving.back().bytes().size() <= kLongMessage);
  };
  bool any = false;
  for (;; any = true) {
    for (; is_wanted && !inbox.waiting.empty() && has_room(); any = true) start_receive(tag, inbox, pool);
    if (inbox.arriving.empty() || !is_done(inbox.arriving.front().request)) break;
    Message message = std::move(inbox.arriving.front());
    inbox.arriving.pop_front();
    hosts.ring(message.rank);
    deliver(std::move(message));
  }
  // Some transports move a long message only while its sender polls too.
  for (const Message& message : inbox.arriving) hosts.ring(message.rank);
  return any;
}

// Allocating may throw, so the message leaves the queue only afterwards.
void Mailbox::start_receive(int tag, Inbox& inbox, PagePool* pool) {
  Matched& matched = inbox.waiting.front();
  Message message{{}, {}, matched.rank, tag};
  if (pool != nullptr) {
    message.page = page_for_message(*pool, static_cast<std::size_t>(matched.size));
  } else {
    message.small.resize(static_cast<std::size_t>(matched.size));
  }
  Message& held = inbox.arriving.emplace_back(std::move(message));
  MPI_Imrecv(pool != nullptr ? held.page.data() : held.small.data(), matched.size, MPI_BYTE, &matched.handle,
             &held.request);
  inbox.waiting.pop_front();
}

void Mailbox::deliver(Message message) {
  const auto listener = listeners_.find(message.tag);
  if (message.tag == kAlarmTag) {
    on_alarm(message.bytes());
  } else if (!discarding_ && listener != listeners_.end()) {
    if (hosts.is_remote(message.rank))
      message.page = packer_.unpack(std::move(message.page), *listener->second.pool);
    traffic.bytes_received += message.page.size();
    listener->second.handler(message.rank, std::move(message.page));
  }
}

}  // namespace rankfold

#include "rankfold/comm/mailbox.h"

#include <algorithm>

#include "rankfold/comm/channel.h"

namespace rankfold {
namespace {

// The least that the MPI standard guarantees.
constexpr int kLargestTag = 32767;
constexpr std::size_t kMostReceives = 32;
constexpr std::chrono::microseconds kRest(50);
constexpr std::chrono::milliseconds kPrompt(15);

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace

Mailbox::Mailbox(MPI_Comm communicator) : communicator_(communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  MPI_Comm_rank(communicator, &own_leader_);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Bcast(&own_leader_, 1, MPI_INT, 0, host);
  MPI_Comm_free(&host);
  host_leaders_.resize(static_cast<std::size_t>(size));
  MPI_Allgather(&own_leader_, 1, MPI_INT, host_leaders_.data(), 1, MPI_INT, communicator);
}

int Mailbox::listen(PagePool& pool, Handler handler, std::function<void()> supply) {
  do {
    last_tag_ = (last_tag_ % kLargestTag) + 1;
  } while (listeners_.contains(last_tag_));
  listeners_.emplace(last_tag_, Listener{&pool, std::move(handler), std::move(supply)});
  return last_tag_;
}

void Mailbox::send(int rank, int tag, Page page, bool compress) {
  if (page.data() == nullptr) return send(rank, tag, std::string());
  traffic.bytes_sent += page.size();
  if (is_remote(rank)) {
    packer_.pack(page, compress);
    traffic.network_bytes += page.size();
  }
  start_send({std::move(page), {}, rank, tag});
}

void Mailbox::send(int rank, int tag, std::string bytes) {
  if (tag != kAlarmTag) {
    traffic.bytes_sent += bytes.size();
    if (is_remote(rank)) PagePacker::pack(bytes);
  }
  start_send({{}, std::move(bytes), rank, tag});
}

bool Mailbox::holds(const std::list<Message>& messages, int tag) {
  return std::ranges::any_of(messages,
                             [&](const Message& held) { return tag == MPI_ANY_TAG || held.tag == tag; });
}

void Mailbox::start_send(Message message) {
  const int count = mpi_count(message.bytes().size());
  Message& held = outgoing_.emplace_back(std::move(message));
  MPI_Issend(held.bytes().data(), count, MPI_BYTE, held.rank, held.tag, communicator_, &held.request);
  bytes_sending_ += held.bytes().size();
  if (is_remote(held.rank)) link_bytes_ += held.page.size();
}

// Over TCP, each call to MPI that finds nothing costs a system call, so there are few.
bool Mailbox::progress() {
  bool active = finish_sends();
  for (const auto& [tag, listener] : listeners_) {
    if (listener.supply && !discarding_) listener.supply();
  }
  int any_waits = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &any_waits, MPI_STATUS_IGNORE);
  if (any_waits != 0) active |= start_receives(discarding_ ? MPI_ANY_TAG : kAlarmTag, nullptr);
  if (any_waits != 0 && !discarding_) {
    for (const auto& [tag, listener] : listeners_) active |= start_receives(tag, listener.pool);
  }
  active |= finish_receives();
  last_progress_ = std::chrono::steady_clock::now();
  return active;
}

bool Mailbox::is_due() const { return std::chrono::steady_clock::now() - last_progress_ >= kRest; }

bool Mailbox::start_receives(int tag, PagePool* pool) {
  bool any = false;
  while (incoming_.size() < kMostReceives) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator_, &found, &status);
    if (found == 0) break;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Message message{{}, {}, status.MPI_SOURCE, status.MPI_TAG};
    if (pool != nullptr) {
      message.page = page_for_message(*pool, static_cast<std::size_t>(count));
    } else {
      message.small.resize(static_cast<std::size_t>(count));
    }
    Message& held = incoming_.emplace_back(std::move(message));
    MPI_Irecv(pool != nullptr ? held.page.data() : held.small.data(), count, MPI_BYTE, held.rank, held.tag,
              communicator_, &held.request);
    any = true;
  }
  return any;
}

// Notes and collectives queue behind the pages on a link, so its window grows only while pages are prompt.
void Mailbox::note_sent(const Message& message) {
  bytes_sending_ -= message.bytes().size();
  if (!is_remote(message.rank)) return;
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

// In the order of matching, which keeps one sender's messages in order.
bool Mailbox::finish_receives() {
  bool any = false;
  while (!incoming_.empty() && is_done(incoming_.front().request)) {
    Message message = std::move(incoming_.front());
    incoming_.pop_front();
    any = true;
    const auto listener = listeners_.find(message.tag);
    if (message.tag == kAlarmTag) {
      on_alarm(message.bytes());
    } else if (!discarding_ && listener != listeners_.end()) {
      if (is_remote(message.rank))
        message.page = packer_.unpack(std::move(message.page), *listener->second.pool);
      traffic.bytes_received += message.page.size();
      listener->second.handler(message.rank, std::move(message.page));
    }
  }
  return any;
}

}  // namespace rankfold

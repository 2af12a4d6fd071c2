// The messages that a rank has in flight. Internal to comm/: others use Channel.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/backoff.h"
#include "rankfold/comm/hosts.h"
#include "rankfold/comm/page_packer.h"
#include "rankfold/comm/traffic.h"

namespace rankfold {

// Owns every buffer that MPI is using, so that a step can be unwound by an exception at any time.
class Mailbox {
 public:
  using Handler = std::function<void(int sender, Page message)>;

  // Alarms are received even by a rank that has failed.
  static constexpr int kAlarmTag = 0;

  // Collective.
  explicit Mailbox(MPI_Comm communicator) : hosts(communicator), communicator_(communicator) {}

  // Messages with the tag that is returned go to `handler`. Every rank listens in the same order, and so
  // gets the same tag. Messages that come before the call wait for it.
  int listen(PagePool& pool, Handler handler, std::function<void()> supply);
  void stop_listening(int tag) { listeners_.erase(tag); }

  // A send is done only once its receiver has begun to take it, which bounds what waits inside MPI.
  void send(int rank, int tag, Page page, Packing packing);
  void send(int rank, int tag, std::string bytes);

  // Moves messages along, and calls the handlers. Returns whether anything happened.
  bool progress();
  // For a rank that has other work: whether progress() has rested long enough to be worth its cost.
  bool is_due() const;
  // For a rank that has none: how it should wait before it calls progress() again.
  const Pace& pace() const;
  // From now on messages are received and thrown away.
  void discard_all() { discarding_ = true; }

  std::function<void(std::string_view)> on_alarm;
  Traffic traffic;
  Hosts hosts;

  std::size_t bytes_sending() const { return bytes_sending_; }
  // Whether the pages on their way to other hosts are fewer than the link carries in a few milliseconds.
  bool has_room_on_link(std::size_t page_size) const { return link_bytes_ < link_window_ + (4 * page_size); }
  bool is_sending(int tag = MPI_ANY_TAG) const;
  bool is_receiving(int tag = MPI_ANY_TAG) const;

 private:
  struct Message {
    Page page;
    std::string small;  // Used when there is no page.
    int rank = 0;
    int tag = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    std::string_view bytes() const { return page.data() != nullptr ? page.bytes() : small; }
  };
  // A message that a probe has taken out of MPI's queue. Its bytes are still with the sender or with MPI.
  struct Matched {
    MPI_Message handle;
    int rank;
    int size;
  };
  // The messages of one tag, in the order of matching, which keeps each sender's in order.
  struct Inbox {
    std::list<Message> arriving;
    std::list<Matched> waiting;
  };
  struct Listener {
    PagePool* pool;
    Handler handler;
    std::function<void()> supply;  // May be empty.
  };

  void start_send(Message message);
  void note_sent(const Message& message);
  bool finish_sends();
  bool match_arrivals();
  bool receive(int tag, Inbox& inbox);
  void start_receive(int tag, Inbox& inbox, PagePool* pool);
  void deliver(Message message);
  bool will_be_rung() const;

  MPI_Comm communicator_;
  PagePacker packer_;
  std::map<int, Listener> listeners_;
  int last_tag_ = kAlarmTag;
  std::list<Message> outgoing_;
  std::map<int, Inbox> inboxes_;
  std::size_t bytes_sending_ = 0;
  std::size_t link_bytes_ = 0;
  std::size_t link_window_ = 0;
  std::chrono::steady_clock::time_point last_progress_;
  std::uint64_t quiet_polls_ = 0;  // Since the last that found anything, or that answered the bell.
  bool discarding_ = false;
};

}  // namespace rankfold

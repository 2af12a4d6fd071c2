// The messages that a rank has in flight. Internal to comm/: others use Channel.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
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
  explicit Mailbox(MPI_Comm communicator);

  // Messages with the tag that is returned go to `handler`. Every rank listens in the same order, and so
  // gets the same tag.
  int listen(PagePool& pool, Handler handler, std::function<void()> supply);
  void stop_listening(int tag) { listeners_.erase(tag); }

  // A send is done only once its receiver has begun to take it, which bounds what waits inside MPI.
  // A page is compressed only if it goes to another host.
  void send(int rank, int tag, Page page, bool compress);
  void send(int rank, int tag, std::string bytes);

  // Moves messages along, and calls the handlers. Returns whether anything happened.
  bool progress();
  // For a rank that has other work: whether progress() has rested long enough to be worth its cost.
  bool is_due() const;
  // From now on messages are received and thrown away.
  void discard_all() { discarding_ = true; }

  std::function<void(std::string_view)> on_alarm;
  Traffic traffic;

  std::size_t bytes_sending() const { return bytes_sending_; }
  // Whether the pages on their way to other hosts are fewer than the link carries in a few milliseconds.
  bool has_room_on_link(std::size_t page_size) const { return link_bytes_ < link_window_ + (4 * page_size); }
  bool is_sending(int tag = MPI_ANY_TAG) const { return holds(outgoing_, tag); }
  bool is_receiving(int tag = MPI_ANY_TAG) const { return holds(incoming_, tag); }
  const std::vector<int>& host_leaders() const { return host_leaders_; }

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
  struct Listener {
    PagePool* pool;
    Handler handler;
    std::function<void()> supply;  // May be empty.
  };

  static bool holds(const std::list<Message>& messages, int tag);
  bool is_remote(int rank) const { return host_leaders_[static_cast<std::size_t>(rank)] != own_leader_; }
  void start_send(Message message);
  bool start_receives(int tag, PagePool* pool);
  void note_sent(const Message& message);
  bool finish_sends();
  bool finish_receives();

  MPI_Comm communicator_;
  std::vector<int> host_leaders_;
  int own_leader_ = 0;
  PagePacker packer_;
  std::map<int, Listener> listeners_;
  int last_tag_ = kAlarmTag;
  std::list<Message> outgoing_;
  std::list<Message> incoming_;
  std::size_t bytes_sending_ = 0;
  std::size_t link_bytes_ = 0;
  std::size_t link_window_ = 0;
  std::chrono::steady_clock::time_point last_progress_;
  bool discarding_ = false;
};

}  // namespace rankfold

// Sends fixed-size records to any rank, a page at a time, for steps that use them as they arrive.
#pragma once

#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "rankfold/comm/channel.h"

namespace rankfold {

// The records of a page that holds nothing else.
template <class Record>
std::span<Record> records_of(const Page& page) {
  return {reinterpret_cast<Record*>(page.data()), page.size() / sizeof(Record)};
}

template <class Record>
  requires std::is_trivially_copyable_v<Record>
class Post {
 public:
  // Under the rules of a Channel's handler. One sender's records arrive in the order sent.
  using Handler = std::function<void(int sender, std::span<const Record> records)>;

  Post(World& world, PagePool& pool, Handler handler)
      : pool_(pool),
        open_(world.ranks()),
        channel_(world, pool, [handler = std::move(handler)](int sender, Page page) {
          handler(sender, records_of<const Record>(page));
        }) {}

  void send(int rank, const Record& record) {
    Page& page = open_[static_cast<std::size_t>(rank)];
    if (page.room() < sizeof record) [[unlikely]] {
      turn_page(rank);
    }
    char* const end = page.end();
    page.set_end(end + sizeof record);
    store(end, record);
  }

  // Collective. Returns when all records sent to this rank have been handled. More may be sent afterwards.
  void deliver() {
    for (std::size_t rank = 0; rank < open_.size(); ++rank) send_page(static_cast<int>(rank));
    channel_.close();
  }

 private:
  void send_page(int rank) {
    Page page = std::move(open_[static_cast<std::size_t>(rank)]);
    if (!page.empty()) channel_.send(rank, std::move(page));
  }

  [[gnu::noinline]] void turn_page(int rank) {
    send_page(rank);
    open_[static_cast<std::size_t>(rank)] = pool_.allocate();
  }

  PagePool& pool_;
  std::vector<Page> open_;
  Channel channel_;
};

}  // namespace rankfold

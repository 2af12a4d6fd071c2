// Asynchronous messages between ranks, with a bound on the bytes in flight.
#pragma once

#include <functional>
#include <string>
#include <type_traits>

#include "rankfold/base/bytes.h"
#include "rankfold/base/pages.h"
#include "rankfold/comm/page_packer.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// All ranks create their channels in the same order. One sender's messages arrive in the order sent.
class Channel {
 public:
  // Runs inside World::poll(), waits and collectives, or at once for a message to the rank itself. It may
  // send notes, but may not wait, poll or send pages.
  using Handler = std::function<void(int sender, Page message)>;

  // `supply` runs under the same rules whenever messages have moved, and may post().
  Channel(World& world, PagePool& pool, Handler handler, std::function<void()> supply = {});
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Polls, and waits while too much is in flight.
  void send(int rank, Page page);

  // Sends without polling or waiting, for a caller that has asked has_room().
  bool has_room() const;
  void post(int rank, Page page, Packing packing = Packing::kPlain);
  // World::wait_until(), with the time counted as held up by the network.
  void wait_for_link(const std::function<bool()>& done);

  // Sends a small struct, and never waits. The receiver reads it with load<Note>().
  template <class Note>
    requires std::is_trivially_copyable_v<Note>
  void send_note(int rank, const Note& note) {
    send_small(rank, std::string(bytes_of_one(note)));
  }

  // Collective. Returns when all that was sent before the call has been handled. A rank that expects a
  // reply waits for it first.
  void close();

 private:
  void send_small(int rank, std::string bytes);
  std::size_t most_in_flight() const;

  World& world_;
  PagePool& pool_;
  Handler handler_;
  int tag_;
};

inline constexpr std::size_t kLargestTrailer = 48;

// Puts a small struct after a page's bytes, in its padding if need be, and takes it off again.
template <class Trailer>
void push_trailer(Page& page, const Trailer& trailer) {
  static_assert(sizeof trailer <= kLargestTrailer);
  page.set_end(store(page.end(), trailer));
}

template <class Trailer>
Trailer pop_trailer(Page& page) {
  page.set_end(page.end() - sizeof(Trailer));
  return load<Trailer>(page.end());
}

}  // namespace rankfold

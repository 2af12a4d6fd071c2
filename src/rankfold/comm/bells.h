// Lets the ranks of one host sleep until there is something for them. Internal to comm/.
//
// MPI has no call that sleeps until a message comes. So each rank has a bell in shared memory, which another
// rank rings when it has sent it a message, has taken one from it, or is the last to come to a meeting.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

class Bells {
 public:
  // The `ranks` ranks of a host pass the same `key`, and each its own `place` among them.
  Bells(std::uint64_t key, std::size_t ranks, std::size_t place);
  Bells(const Bells&) = delete;
  Bells& operator=(const Bells&) = delete;
  ~Bells();

  // Called once every rank has made its Bells. It is true on all of them, or else on none, and then the
  // bells may not be used.
  bool connect();

  void ring(std::size_t place);
  bool has_rung() const;
  // As has_rung(), and silences the bell.
  bool answer();
  // Returns early if this rank's bell rings, or has rung.
  void sleep(std::chrono::nanoseconds longest);

  // A meeting is a barrier that does not block. Once a rank has come to one as failed, all later
  // ones count as failed too.
  void arrive(bool failed);
  bool have_all_arrived() const;
  bool has_any_failed() const;

  // Leaves bytes for the others to read after the next meeting. Only a few kilobytes fit.
  void post(std::string_view bytes);
  // What each rank posted for the last meeting, or nothing if any of it did not fit. Valid until the next.
  std::optional<std::vector<std::string_view>> posted() const;

 private:
  struct Board;
  struct Bell;

  std::size_t bytes() const;

  std::string name_;
  std::size_t ranks_;
  std::size_t place_;
  Board* board_ = nullptr;
  std::span<Bell> bells_;
  std::uint64_t meetings_ = 0;
};

}  // namespace rankfold

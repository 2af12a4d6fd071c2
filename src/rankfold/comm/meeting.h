// Ranks that run a script meet before each of its actions and at its end, and say what they have come for.
//
// Every meeting is the same collective, so ranks that have gone different ways still find each other.
#pragma once

#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace rankfold {

class Meeting {
 public:
  enum class Purpose : std::uint8_t { kAction, kEnd, kFailure };

  struct Errand {
    Purpose purpose;
    std::uint64_t digest = 0;  // Of the action, or of the failure.
    int status = 0;            // Of a failure: what the process exits with.
    bool is_witness = false;   // Of a failure: whether it began on this rank.
  };

  struct Outcome {
    bool has_action = false;
    bool are_actions_alike = false;
    std::optional<int> ended;   // The first rank that is at its end.
    std::optional<int> failed;  // The first witness, or else the first rank that has failed.
    bool has_own_news = false;  // This rank is that one, or has failed in another way.
    int status = 0;
  };

  // Meets on MPI_COMM_WORLD itself until move_to(), since not all its ranks need ever come.
  Meeting();
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting() = default;

  // Collective over `communicator`. From now on the ranks meet on a duplicate of it.
  void move_to(MPI_Comm communicator);
  bool has_moved() const { return communicator_ != MPI_COMM_WORLD; }

  MPI_Comm communicator() const { return communicator_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Nothing if some rank has not come within `patience`. There can then be no other meeting, and this object
  // must last until MPI ends.
  std::optional<Outcome> meet(const Errand& errand, std::optional<std::chrono::milliseconds> patience = {});

  // These are collective, for ranks that have just met. The first returns size() if it is true on none.
  int first_rank_with(bool condition) const;
  void broadcast(std::string& bytes, int root) const;

 private:
  void find_place();

  MPI_Comm communicator_ = MPI_COMM_WORLD;
  int rank_ = 0;
  int size_ = 1;
  std::array<std::int64_t, 5> least_{};
};

}  // namespace rankfold

// One rank's memory budget, and the leases that are taken from it.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace rankfold {

class Memory {
 public:
  // Holds memory that it can give up at any time, by spilling.
  class Reclaimer {
   public:
    virtual ~Reclaimer() = default;
    virtual std::size_t reclaimable() const = 0;
    virtual void reclaim(std::size_t bytes) = 0;
  };

  // Records of up to `assured_record` bytes are taken even if the limit is too small for them.
  explicit Memory(std::size_t limit, std::size_t assured_record = 0)
      : limit_(limit), assured_record_(assured_record) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_; }
  // What a step may still plan to hold, if everything else spills. A quarter of the limit is kept back
  // for the pages in flight and the buffers that no step can do without.
  std::size_t available() const;

  // The most that one thing may take if it can neither spill nor be divided: half of the limit, and a part of
  // the 64 MiB that a rank may use beyond it.
  std::size_t largest_whole() const;
  // Refuses such a thing if it is larger, and names the budget that would do. `what` begins the message, as
  // in "words.txt: the list".
  void require(std::size_t bytes, std::string_view what) const;

  // A record is never divided, and a step may hold many copies of one. Whatever makes records refuses those
  // that are longer than this.
  std::size_t longest_record() const;
  // Follows "a line" or the like in that refusal: "of 9.5 MiB is too long for a budget of 32 MiB. Pass
  // --memory 448M or more."
  std::string record_refusal(std::size_t bytes) const;
  // A budget, in whole MiB, that takes a record of this length and somewhat longer ones.
  static std::size_t mebibytes_for_record(std::size_t bytes);

  // Spills to make room. Overdraws when that is not enough, so ask available() before a lease that the
  // job can do without.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) { used_ -= bytes; }

  void set_reclaimer(Reclaimer* reclaimer) { reclaimer_ = reclaimer; }

 private:
  friend class KeyClaim;
  friend class WholeClaim;

  std::size_t limit_;
  std::size_t assured_record_;
  std::size_t used_ = 0;
  Reclaimer* reclaimer_ = nullptr;
  std::size_t claimed_whole_ = 0;
  std::function<std::size_t(std::size_t)> budget_for_keys_;  // Empty unless there is a KeyClaim.
};

// Memory that is held whole, and so leaves less for Memory::require() to grant. It leases nothing.
class WholeClaim {
 public:
  explicit WholeClaim(Memory& memory, std::size_t bytes = 0) : memory_(memory) { resize(bytes); }
  WholeClaim(const WholeClaim&) = delete;
  WholeClaim& operator=(const WholeClaim&) = delete;
  ~WholeClaim() {
    if (size_ > 0) resize(0);
  }

  void resize(std::size_t bytes) { memory_.claimed_whole_ += bytes - std::exchange(size_, bytes); }

 private:
  Memory& memory_;
  std::size_t size_ = 0;
};

// While it lasts, the job keeps many keys of the records that it reads. The refusal of a long record then
// names the budget for keys of that length.
class KeyClaim {
 public:
  using Budget = std::function<std::size_t(std::size_t key_bytes)>;

  KeyClaim(Memory& memory, Budget budget)
      : memory_(memory), outer_(std::exchange(memory.budget_for_keys_, std::move(budget))) {}
  KeyClaim(const KeyClaim&) = delete;
  KeyClaim& operator=(const KeyClaim&) = delete;
  ~KeyClaim() { memory_.budget_for_keys_ = std::move(outer_); }

 private:
  Memory& memory_;
  Budget outer_;
};

// Counts memory that is allocated elsewhere against the budget.
class Lease {
 public:
  Lease() = default;
  explicit Lease(Memory& memory, std::size_t bytes = 0) : memory_(&memory) { resize(bytes); }
  Lease(Lease&& other) noexcept : memory_(other.memory_), size_(std::exchange(other.size_, 0)) {}
  Lease& operator=(Lease&& other) noexcept;
  ~Lease();

  std::size_t size() const { return size_; }
  void resize(std::size_t bytes);

 private:
  Memory* memory_ = nullptr;
  std::size_t size_ = 0;
};

// Zeroed memory from the system, on huge pages when it is large, and followed by kPadding bytes.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  char* data() const { return data_; }
  // Keeps the contents, which may move.
  void resize(std::size_t bytes);

 private:
  char* data_ = nullptr;
  std::size_t mapped_ = 0;
};

// A Mapping that counts against the budget.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Memory& memory, std::size_t bytes = 0) : lease_(memory) { resize(bytes); }

  char* data() const { return mapping_.data(); }
  std::size_t size() const { return lease_.size(); }
  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), size() / sizeof(T)};
  }

  // Both keep the contents, which may move. reserve() never shrinks, and grows by at least a quarter.
  void resize(std::size_t bytes);
  void reserve(std::size_t bytes) {
    if (bytes > size()) resize(bytes > size() + (size() / 4) ? bytes : size() + (size() / 4));
  }

 private:
  Lease lease_;
  Mapping mapping_;
};

}  // namespace rankfold

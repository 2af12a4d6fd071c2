// What one part of a job tells the refusals of another, so that the budget which they name does for both.
// Claims belong to the process, as the promise on a rank's memory does.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace rankfold {

// Memory that is held whole, and so leaves less for Memory::require() to grant. It leases nothing.
class WholeClaim {
 public:
  explicit WholeClaim(std::size_t bytes = 0) { resize(bytes); }
  WholeClaim(const WholeClaim&) = delete;
  WholeClaim& operator=(const WholeClaim&) = delete;
  ~WholeClaim() { resize(0); }

  std::size_t size() const { return size_; }
  void resize(std::size_t bytes);

  static std::size_t total();

 private:
  std::size_t size_ = 0;
};

// While it lasts, the job keeps many keys of the records that it reads. The refusal of a long record then
// names the budget for keys of that length.
class KeyClaim {
 public:
  using Budget = std::function<std::size_t(std::size_t key_bytes)>;

  explicit KeyClaim(Budget budget);
  KeyClaim(const KeyClaim&) = delete;
  KeyClaim& operator=(const KeyClaim&) = delete;
  ~KeyClaim();

  // In bytes; 0 if there is no claim.
  static std::size_t budget_for(std::size_t key_bytes);

 private:
  Budget outer_;
};

}  // namespace rankfold

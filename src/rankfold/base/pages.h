// Pages, the unit in which records are held, sent and spilled, and spools, which are queues of pages
// that move to scratch when the budget runs out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/file.h"
#include "rankfold/base/memory.h"

namespace rankfold {

class PagePool;
class Spool;

// Leased memory that is filled from the front, and followed by kPadding bytes. Not zeroed.
class Page {
 public:
  Page() = default;
  Page(Page&& other) noexcept { *this = std::move(other); }
  Page& operator=(Page&& other) noexcept {
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    std::swap(data_, other.data_);
    std::swap(pool_, other.pool_);
    return *this;
  }
  ~Page();

  char* data() const { return data_; }
  char* end() const { return end_; }
  bool empty() const { return end_ == data_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - data_); }
  std::size_t room() const { return static_cast<std::size_t>(limit_ - end_); }
  std::size_t footprint() const { return static_cast<std::size_t>(limit_ - data_) + kPadding; }
  std::string_view bytes() const { return {data_, size()}; }

  void set_end(char* end) { end_ = end; }
  void append(std::string_view bytes) { end_ = copy_bytes(end_, bytes); }

 private:
  friend class PagePool;

  char* end_ = nullptr;
  char* limit_ = nullptr;
  char* data_ = nullptr;
  PagePool* pool_ = nullptr;
};

// Outlives its pages and spools. Under AddressSanitizer, the pages that it keeps for reuse are poisoned.
class PagePool final : private Memory::Reclaimer {
 public:
  // Pages are smaller under a small budget, so that one can be open for each of `ranks` and more.
  PagePool(Memory& memory, std::string scratch_folder, std::size_t ranks);
  PagePool(const PagePool&) = delete;
  PagePool& operator=(const PagePool&) = delete;
  ~PagePool() override;

  Memory& memory() const { return memory_; }
  std::size_t page_size() const { return page_size_; }
  // The room in an ordinary page.
  std::size_t page_room() const { return page_size_ - kPadding; }
  std::uint64_t spilled_bytes() const { return scratch_end_; }

  // Counts bytes that are out of memory for want of room: on scratch, or saved by packing a run.
  void set_aside(std::uint64_t bytes) { most_aside_ = std::max(most_aside_, aside_ += bytes); }
  void take_back(std::uint64_t bytes) { aside_ -= bytes; }
  std::uint64_t most_aside() const { return most_aside_; }

  // What can still be allocated before a spool spills, other than those that spill first.
  std::size_t room() const;

  // An empty page with at least `room` bytes. May spill any spool.
  Page allocate(std::size_t room = 0);
  Page copy_of(std::string_view bytes);
  // Gives the pages that are not in use back to the system.
  void trim() { release_free_pages(free_.size()); }
  // Likewise for the large pages that are kept for more blocks of input.
  void drop_spares() { spare_oversized_.clear(); }

 private:
  friend class Page;
  friend class Spool;

  // The headroom comes out of the quarter of the budget that no step plans on.
  std::size_t reclaimable() const override {
    return spooled_ + (free_.size() * page_size_) + headroom_.size();
  }
  void reclaim(std::size_t bytes) override;
  bool spill_largest();
  void release_free_pages(std::size_t count);
  char* allocate_ordinary();
  Buffer allocate_oversized(std::size_t room);
  void recycle(const Page& page);

  Memory& memory_;
  std::size_t page_size_;
  std::vector<Mapping> slabs_;
  std::size_t huge_slabs_from_ = 0;
  std::vector<char*> free_;      // Resident, and still counted against the budget.
  std::vector<char*> released_;  // Not resident.
  std::unordered_map<char*, Buffer> oversized_;
  std::vector<Buffer> spare_oversized_;  // Blocks of input come in one size, and fresh memory is slow.
  // Once a page has held a long record: room for the copies of it that functions keep in their own strings.
  Lease headroom_{memory_};

  std::unordered_set<Spool*> spools_;
  std::size_t spooled_ = 0;
  std::size_t spooled_to_spill_first_ = 0;
  std::string scratch_folder_;
  File scratch_;
  std::uint64_t scratch_end_ = 0;
  std::uint64_t aside_ = 0;
  std::uint64_t most_aside_ = 0;
};

// Pages in the order they were pushed. The oldest may be on scratch.
class Spool {
 public:
  // When memory runs out, the largest spool spills, but those that spill first go before all others.
  enum class Spills : std::uint8_t { kBySize, kFirst };

  explicit Spool(PagePool& pool, Spills spills = Spills::kBySize);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  bool empty() const { return first_ == entries_.size(); }
  std::size_t page_count() const { return entries_.size() - first_; }
  std::uint64_t bytes() const { return bytes_; }
  std::size_t size_of(std::size_t index) const { return entries_[first_ + index].size; }

  // Ignores an empty page.
  void push(Page page);
  Page pop();
  // A copy of the page that is `index` places from the front.
  Page read(std::size_t index);
  void clear();

 private:
  friend class PagePool;

  struct Entry {
    std::uint64_t offset;
    std::size_t size;
  };

  void set_footprint(std::size_t bytes);
  void spill();
  void drop_front();
  void free_scratch();

  PagePool& pool_;
  Spills spills_;
  std::vector<Entry> entries_;
  std::size_t first_ = 0;       // Entries before this one have been popped.
  std::size_t stored_ = 0;      // Entries before this one have no page in memory.
  std::vector<Page> resident_;  // The last is the page of the last entry.
  std::size_t footprint_ = 0;
  std::uint64_t bytes_ = 0;
  Entry spent_{0, 0};  // A stretch of scratch that has been read for the last time.
};

}  // namespace rankfold

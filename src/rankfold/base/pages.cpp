#include "rankfold/base/pages.h"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace rankfold {
namespace {

constexpr std::size_t kSlab = 8 * kMiB;
constexpr std::size_t kMostSpares = 4;
constexpr std::size_t kLargestSpare = 2 * kMiB;
constexpr std::size_t kUnleasedCopies = 4;
constexpr std::size_t kSmallestPage = 256;
constexpr std::size_t kLargestPage = 64 * kKiB;

std::size_t choose_page_size(std::size_t limit, std::size_t ranks) {
  return std::clamp(std::bit_floor(limit / std::max<std::size_t>(4096, 8 * ranks)), kSmallestPage,
                    kLargestPage);
}

}  // namespace

Page::~Page() {
  if (data_ != nullptr) pool_->recycle(*this);
}

PagePool::PagePool(Memory& memory, std::string scratch_folder, std::size_t ranks)
    : memory_(memory),
      page_size_(choose_page_size(memory.limit(), ranks)),
      scratch_folder_(std::move(scratch_folder)) {
  memory_.set_reclaimer(this);
}

PagePool::~PagePool() {
  memory_.give_back(free_.size() * page_size_);
  memory_.set_reclaimer(nullptr);
}

std::size_t PagePool::room() const {
  const std::size_t held = memory_.used() - (free_.size() * page_size_) - spooled_to_spill_first_;
  return memory_.limit() - std::min(held, memory_.limit());
}

Page PagePool::allocate(std::size_t room) {
  char* data = nullptr;
  if (room <= page_room()) {
    room = page_room();
    data = allocate_ordinary();
  } else {
    // The padding is leased too, so that a page's footprint is what it takes from the budget.
    Buffer buffer = allocate_oversized(room + kPadding);
    data = buffer.data();
    room = buffer.size() - kPadding;
    oversized_.emplace(data, std::move(buffer));
  }
  ASAN_UNPOISON_MEMORY_REGION(data, room + kPadding);
  Page page;
  page.pool_ = this;
  page.data_ = page.end_ = data;
  page.limit_ = data + room;
  return page;
}

Page PagePool::copy_of(std::string_view bytes) {
  Page page = allocate(bytes.size());
  page.append(bytes);
  return page;
}

char* PagePool::allocate_ordinary() {
  while (free_.empty() && memory_.used() + page_size_ > memory_.limit() && spill_largest()) {
  }
  if (free_.empty()) {
    if (released_.empty()) {
      Mapping slab;
      slab.resize(kSlab - kPadding);
      for (std::size_t end = kSlab; end > 0; end -= page_size_)
        released_.push_back(slab.data() + end - page_size_);
      slabs_.push_back(std::move(slab));
    }
    memory_.take(page_size_);
    free_.push_back(released_.back());
    released_.pop_back();
  }
  char* const data = free_.back();
  free_.pop_back();
  return data;
}

Buffer PagePool::allocate_oversized(std::size_t room) {
  if (room > kLargestSpare)
    headroom_.resize(std::clamp(kUnleasedCopies * room, headroom_.size(), memory_.limit() / 4));
  const auto spare = std::ranges::find_if(spare_oversized_, [&](const Buffer& buffer) {
    return buffer.size() >= room && buffer.size() <= 2 * room;
  });
  if (spare == spare_oversized_.end()) {
    Buffer fresh(memory_, room + (room / 16));
    // The room for a record is a bound, and huge pages would make its unused part resident too.
    if (room > std::max(kLargestSpare, memory_.limit() / 16))
      madvise(fresh.data(), fresh.size() + kPadding, MADV_NOHUGEPAGE);
    return fresh;
  }
  Buffer buffer = std::move(*spare);
  spare_oversized_.erase(spare);
  return buffer;
}

void PagePool::recycle(const Page& page) {
  ASAN_POISON_MEMORY_REGION(page.data(), page.footprint());
  if (page.footprint() == page_size_) {
    free_.push_back(page.data());
  } else {
    Buffer buffer = std::move(oversized_.extract(page.data()).mapped());
    if (buffer.size() > kLargestSpare) return;
    if (spare_oversized_.size() == kMostSpares) spare_oversized_.erase(spare_oversized_.begin());
    spare_oversized_.push_back(std::move(buffer));
  }
}

void PagePool::reclaim(std::size_t bytes) {
  const std::size_t target = memory_.used() - std::min(bytes, memory_.used());
  while (memory_.used() - (free_.size() * page_size_) > target && spill_largest()) {
  }
  if (memory_.used() > target) {
    release_free_pages(std::min<std::size_t>(free_.size(), divide_up(memory_.used() - target, page_size_)));
  }
}

bool PagePool::spill_largest() {
  if (spooled_ == 0) return false;
  const auto urgency = [](const Spool* spool) {
    return std::pair(spool->spills_ == Spool::Spills::kFirst && spool->footprint_ > 0, spool->footprint_);
  };
  (*std::ranges::max_element(spools_, {}, urgency))->spill();
  return true;
}

void PagePool::release_free_pages(std::size_t count) {
  if (count == 0) return;
  // The kernel would otherwise fill the holes again to rebuild its huge pages.
  for (; huge_slabs_from_ < slabs_.size(); ++huge_slabs_from_) {
    madvise(slabs_[huge_slabs_from_].data(), kSlab, MADV_NOHUGEPAGE);
  }
  const bool whole_system_pages = page_size_ >= static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (; count > 0; --count) {
    if (whole_system_pages) madvise(free_.back(), page_size_, MADV_DONTNEED);
    released_.push_back(free_.back());
    free_.pop_back();
    memory_.give_back(page_size_);
  }
}

Spool::Spool(PagePool& pool, Spills spills) : pool_(pool), spills_(spills) { pool_.spools_.insert(this); }

Spool::~Spool() {
  clear();
  pool_.spools_.erase(this);
}

void Spool::push(Page page) {
  if (page.empty()) return;
  entries_.push_back({0, page.size()});
  bytes_ += page.size();
  set_footprint(footprint_ + page.footprint());
  resident_.push_back(std::move(page));
}

Page Spool::pop() {
  Page page = first_ < stored_ ? read(0) : Page();
  if (page.empty()) {
    page = std::move(resident_[resident_.size() - page_count()]);
    set_footprint(footprint_ - page.footprint());
    entries_[first_].size = 0;
    bytes_ -= page.size();
    ++stored_;
  }
  drop_front();
  if (empty()) clear();
  return page;
}

Page Spool::read(std::size_t index) {
  const std::size_t at = first_ + index;
  const std::size_t size = entries_[at].size;
  // This may spill the very page, so its place is looked up afterwards.
  Page page = pool_.allocate(size);
  if (at < stored_) {
    pool_.scratch_.read_exactly(page.data(), size, entries_[at].offset);
    page.set_end(page.data() + size);
  } else {
    page.append(resident_[resident_.size() - (entries_.size() - at)].bytes());
  }
  return page;
}

void Spool::clear() {
  while (first_ < stored_) drop_front();
  free_scratch();
  set_footprint(0);
  resident_.clear();
  entries_.clear();
  first_ = stored_ = 0;
  bytes_ = 0;
}

void Spool::set_footprint(std::size_t bytes) {
  const std::size_t change = bytes - std::exchange(footprint_, bytes);  // Wraps around when it shrinks.
  pool_.spooled_ += change;
  if (spills_ == Spills::kFirst) pool_.spooled_to_spill_first_ += change;
}

void Spool::spill() {
  if (!pool_.scratch_.is_open()) pool_.scratch_ = File::scratch(pool_.scratch_folder_);
  std::vector<std::string_view> pieces;
  std::uint64_t end = pool_.scratch_end_;
  for (std::size_t at = stored_; at < entries_.size(); ++at) {
    pieces.push_back(resident_[resident_.size() - (entries_.size() - at)].bytes());
    entries_[at].offset = end;
    end += entries_[at].size;
  }
  pool_.scratch_.write_at(pieces, pool_.scratch_end_);
  pool_.set_aside(end - pool_.scratch_end_);
  pool_.scratch_end_ = end;
  stored_ = entries_.size();
  resident_.clear();
  set_footprint(0);
}

void Spool::drop_front() {
  const Entry entry = entries_[first_++];
  bytes_ -= entry.size;
  if (entry.size == 0) return;
  pool_.take_back(entry.size);
  if (entry.offset != spent_.offset + spent_.size || spent_.size >= 64 * kMiB) {
    free_scratch();
    spent_.offset = entry.offset;
  }
  spent_.size += entry.size;
}

// Lets the disk reuse what was read, so that a job of many stages needs room for only about one.
// A file system without holes keeps the bytes until the job ends.
void Spool::free_scratch() {
  constexpr std::uint64_t kBlock = 64 * kKiB;
  const std::uint64_t begin = divide_up(spent_.offset, kBlock) * kBlock;
  const std::uint64_t end = (spent_.offset + spent_.size) / kBlock * kBlock;
  if (begin < end) {
    fallocate(pool_.scratch_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(begin), static_cast<off_t>(end - begin));
  }
  spent_ = {0, 0};
}

}  // namespace rankfold

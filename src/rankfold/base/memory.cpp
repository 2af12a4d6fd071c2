#include "rankfold/base/memory.h"

#include <fmt/core.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/base/units.h"

namespace rankfold {
namespace {

constexpr std::size_t kHugePage = 2 * kMiB;
constexpr std::size_t kOverdraft = 16 * kMiB;
// Things that are whole may take more together than one may alone: an eighth of the limit, and this. So the
// budget that is named for one of them has room for a split and a window of the usual sizes.
constexpr std::size_t kMoreTogether = 12 * kMiB;
// The longest record is a share of the limit, and a share of the 64 MiB that a rank may use beyond it.
constexpr std::size_t kRecordsInLimit = 32;
constexpr std::size_t kRecordBeyondLimit = 2 * kMiB;
// A multiple of the system's page size on every supported machine.
constexpr std::size_t kMappingUnit = 64 * kKiB;

void* checked(void* address, std::size_t bytes) {
  if (address == MAP_FAILED) {
    throw_system_error("memory", fmt::format("allocate {} bytes", bytes), "Pass a smaller --memory.");
  }
  return address;
}

// The kernel gives huge pages only to aligned ranges.
char* map_aligned(std::size_t bytes) {
  const std::size_t slack = bytes >= kHugePage ? kHugePage : 0;
  auto* const start = static_cast<char*>(checked(
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes));
  if (slack == 0) return start;
  const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(start)) % kHugePage;
  if (before > 0) munmap(start, before);
  munmap(start + before + bytes, slack - before);
  return start + before;
}

// Huge pages that moved to a range which is not aligned would be broken up.
char* remap_aligned(char* data, std::size_t old_bytes, std::size_t bytes) {
  if (bytes < std::max(old_bytes, kHugePage))
    return static_cast<char*>(checked(mremap(data, old_bytes, bytes, MREMAP_MAYMOVE), bytes));
  char* const target = map_aligned(bytes);
  return static_cast<char*>(
      checked(mremap(data, old_bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, target), bytes));
}

// The record that is refused is only the first that is too long, so its length is rounded up.
std::size_t rounded_record(std::size_t bytes) {
  return std::max(std::bit_ceil(bytes), 2 * kRecordBeyondLimit);
}

}  // namespace

std::size_t Memory::available() const {
  const std::size_t held = used_ - (reclaimer_ != nullptr ? reclaimer_->reclaimable() : 0);
  const std::size_t usable = limit_ - (limit_ / 4);
  return usable > held ? usable - held : 0;
}

std::size_t Memory::largest_whole() const {
  const std::size_t alone = (limit_ / 2) + kOverdraft;
  const std::size_t together = alone + (limit_ / 8) + kMoreTogether;
  return std::min(alone, together - std::min(together, claimed_whole_));
}

void Memory::require(std::size_t bytes, std::string_view what) const {
  if (bytes <= largest_whole()) return;
  const std::size_t held = claimed_whole_;
  const bool fits_alone = bytes <= (limit_ / 2) + kOverdraft;
  throw Error(
      fmt::format("{} needs {} at once{}, which a budget of {} cannot give. Pass --memory {}M or more.", what,
                  format_bytes(bytes),
                  fits_alone ? fmt::format(" beside the {} that the job holds", format_bytes(held)) : "",
                  format_bytes(limit_), divide_up(2 * (bytes + held - kOverdraft), kMiB)));
}

std::size_t Memory::longest_record() const {
  return std::max((limit_ / kRecordsInLimit) + kRecordBeyondLimit, assured_record_);
}

std::string Memory::record_refusal(std::size_t bytes) const {
  const std::size_t for_record = mebibytes_for_record(bytes);
  const std::size_t for_keys =
      budget_for_keys_ ? divide_up(budget_for_keys_(rounded_record(bytes)), kMiB) : 0;
  return fmt::format("of {} is too long for a budget of {}. Pass --memory {}M or more{}.",
                     format_bytes(bytes), format_bytes(limit_), std::max(for_record, for_keys),
                     for_keys > for_record ? fmt::format(", or {}M if the keys are short", for_record) : "");
}

std::size_t Memory::mebibytes_for_record(std::size_t bytes) {
  return (rounded_record(bytes) - kRecordBeyondLimit) / kMiB * kRecordsInLimit;
}

void Memory::take(std::size_t bytes) {
  if (used_ + bytes > limit_ && reclaimer_ != nullptr) reclaimer_->reclaim(used_ + bytes - limit_);
  used_ += bytes;
}

Lease& Lease::operator=(Lease&& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(size_, other.size_);
  return *this;
}

Lease::~Lease() {
  if (size_ > 0) memory_->give_back(size_);
}

void Lease::resize(std::size_t bytes) {
  if (bytes > size_) memory_->take(bytes - size_);
  if (bytes < size_) memory_->give_back(size_ - bytes);
  size_ = bytes;
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(mapped_, other.mapped_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ == nullptr) return;
  // A pool's poison would otherwise pass to whatever is mapped here next.
  ASAN_UNPOISON_MEMORY_REGION(data_, mapped_);
  munmap(data_, mapped_);
}

void Mapping::resize(std::size_t bytes) {
  const std::size_t wanted = divide_up(bytes + kPadding, kMappingUnit) * kMappingUnit;
  if (wanted == mapped_) return;
  data_ = data_ == nullptr ? map_aligned(wanted) : remap_aligned(data_, mapped_, wanted);
  mapped_ = wanted;
  if (wanted >= kHugePage) madvise(data_, wanted, MADV_HUGEPAGE);
}

void Buffer::resize(std::size_t bytes) {
  lease_.resize(bytes);
  if (bytes == 0) {
    mapping_ = Mapping();
  } else {
    mapping_.resize(bytes);
  }
}

}  // namespace rankfold

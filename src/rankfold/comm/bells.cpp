#include "rankfold/comm/bells.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <ctime>

namespace rankfold {
namespace {

constexpr std::uint32_t kSilent = 0;
constexpr std::uint32_t kRung = 1;
constexpr std::uint32_t kAsleep = 2;
constexpr std::size_t kCacheLine = 64;

struct Notice {
  std::size_t size;
  std::array<char, 4096> bytes;
};

}  // namespace

// Both begin as the zeros of a new file.
struct alignas(kCacheLine) Bells::Board {
  std::atomic<std::uint64_t> present;
  std::atomic<std::uint64_t> arrivals;        // At all meetings so far.
  std::atomic<std::uint64_t> failed_meeting;  // The first, counted from 1.
};

struct alignas(kCacheLine) Bells::Bell {
  std::atomic<std::uint32_t> state;
  // Meetings use them in turn, since a quick rank posts for the next while others still read.
  std::array<Notice, 2> notices;
};

Bells::Bells(std::uint64_t key, std::size_t ranks, std::size_t place)
    : name_("/rankfold-" + std::to_string(key)), ranks_(ranks), place_(place) {
  const int file = shm_open(name_.c_str(), O_RDWR | O_CREAT, 0600);
  if (file < 0) return;
  // Touching a hole in a full file system would kill the process.
  void* const memory = posix_fallocate(file, 0, static_cast<off_t>(bytes())) == 0
                           ? mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return;
  board_ = static_cast<Board*>(memory);
  bells_ = {reinterpret_cast<Bell*>(board_ + 1), ranks};
  ++board_->present;
}

Bells::~Bells() {
  if (board_ != nullptr) munmap(board_, bytes());
}

std::size_t Bells::bytes() const { return sizeof(Board) + (ranks_ * sizeof(Bell)); }

// Ranks in separate containers each make a file of their own, and so find the others missing.
bool Bells::connect() {
  shm_unlink(name_.c_str());
  return board_ != nullptr && board_->present == ranks_;
}

void Bells::ring(std::size_t place) {
  std::atomic<std::uint32_t>& state = bells_[place].state;
  if (state.exchange(kRung) == kAsleep) syscall(SYS_futex, &state, FUTEX_WAKE, 1);
}

bool Bells::has_rung() const { return bells_[place_].state == kRung; }

bool Bells::answer() { return bells_[place_].state.exchange(kSilent) == kRung; }

void Bells::sleep(std::chrono::nanoseconds longest) {
  std::atomic<std::uint32_t>& state = bells_[place_].state;
  std::uint32_t expected = kSilent;
  if (!state.compare_exchange_strong(expected, kAsleep)) return;
  const timespec timeout{longest.count() / std::nano::den, longest.count() % std::nano::den};
  syscall(SYS_futex, &state, FUTEX_WAIT, kAsleep, &timeout);
  expected = kAsleep;
  state.compare_exchange_strong(expected, kSilent);
}

void Bells::arrive(bool failed) {
  ++meetings_;
  if (failed && board_->failed_meeting == 0) board_->failed_meeting = meetings_;
  if (++board_->arrivals != meetings_ * ranks_) return;
  for (std::size_t place = 0; place < ranks_; ++place) {
    if (place != place_) ring(place);
  }
}

bool Bells::have_all_arrived() const { return board_->arrivals >= meetings_ * ranks_; }

// A quicker rank may already have failed on its way to the next meeting.
bool Bells::has_any_failed() const {
  const std::uint64_t first = board_->failed_meeting;
  return first != 0 && first <= meetings_;
}

void Bells::post(std::string_view bytes) {
  Notice& notice = bells_[place_].notices[(meetings_ + 1) % 2];
  notice.size = bytes.size();
  bytes.copy(notice.bytes.data(), notice.bytes.size());
}

std::optional<std::vector<std::string_view>> Bells::posted() const {
  std::vector<std::string_view> pieces;
  for (const Bell& bell : bells_) {
    const Notice& notice = bell.notices[meetings_ % 2];
    if (notice.size > notice.bytes.size()) return std::nullopt;
    pieces.emplace_back(notice.bytes.data(), notice.size);
  }
  return pieces;
}

}  // namespace rankfold

#include "rankfold/shuffle/record_store.h"

#include <limits>

#include "rankfold/base/hash.h"
#include "rankfold/shuffle/sort/sorted_runs.h"
#include "rankfold/shuffle/sort/splitters.h"

namespace rankfold {
namespace {

constexpr std::size_t kFirstStride = 32;
// Records that agree this far go to one rank.
constexpr std::size_t kLongestKeySample = 1024;
constexpr std::size_t kLongestValueSample = 64;
// A run adds this many samples to those that are kept, so that each round still has enough.
constexpr std::size_t kSamplesPerRun = 1024;

constexpr std::size_t kTypicalSample = 128;

// Up to twice as many are held, which take a sixteenth of the budget, or 2 MiB beside a small one.
std::size_t most_samples(const Memory& memory) {
  return std::max(memory.limit() / 16, 2 * kMiB) / kTypicalSample / 2;
}

// Long keys make long samples, of which fewer are kept.
std::size_t most_sampled_bytes(const Memory& memory) { return std::max(memory.limit() / 32, 2 * kMiB); }

}  // namespace

RecordStore::RecordStore(PagePool& pool) : pool_(pool) {}

RecordStore::~RecordStore() = default;

void RecordStore::reset() {
  with_positions_ = false;
  world_ = nullptr;
  filter = nullptr;
  last_prefix = kAnyPrefix;
  on_new_page = nullptr;
  take_pages();
}

void RecordStore::reset_for_sorting(World& world) {
  reset();
  world_ = &world;
  take_pages();
}

void RecordStore::begin_segment(Segment segment) {
  const char* const end = put_unsigned(put_unsigned(segment_bytes_.data(), segment.index), segment.part);
  segment_size_ = static_cast<std::size_t>(end - segment_bytes_.data());
  ordinal_ = 0;
}

void RecordStore::for_each(const std::function<void(std::string_view)>& f) {
  if (runs_) runs_->for_each(f);
  for (std::size_t index = 0; index < pages().page_count(); ++index) f(pages_->read(index).bytes());
}

std::unique_ptr<SortedRuns> RecordStore::take_runs() { return std::move(runs_); }

Spool& RecordStore::pages() {
  for (Page& page : std::exchange(pinned_, {})) pages_->push(std::move(page));
  pinned_bytes_ = 0;
  pages_->push(std::exchange(page_, {}));
  return *pages_;
}

std::unique_ptr<Spool> RecordStore::take_pages() {
  if (pages_) pages();
  count_ = 0;
  runs_.reset();
  bytes_in_runs_ = 0;
  samples_.clear();
  sampled_bytes_ = 0;
  samples_lease_ = Lease(pool_.memory());
  wanted_samples_ = world_ != nullptr ? samples_per_rank(world_->ranks(), pool_) : 0;
  stride_ = kFirstStride;
  until_sample_ = wanted_samples_ > 0 ? 0 : std::numeric_limits<std::int64_t>::max();
  return std::exchange(pages_, std::make_unique<Spool>(pool_));
}

void RecordStore::turn_page(std::size_t size) {
  if (on_new_page) on_new_page();
  if (world_ != nullptr && pinned_bytes_ < SortedRuns::smallest_run(pool_)) {
    pinned_bytes_ += page_.size();
    pinned_.push_back(std::exchange(page_, {}));
  } else {
    pages_->push(std::exchange(page_, {}));
  }
  if (is_time_for_run()) make_run();
  page_ = pool_.allocate(size);
}

// Sorting needs some room of its own. If other spools hold most of the memory, they spill instead.
bool RecordStore::is_time_for_run() const {
  const std::size_t eighth = pool_.memory().limit() / 8;
  return world_ != nullptr && pool_.room() < eighth &&
         bytes() - bytes_in_runs_ >= std::max(eighth, SortedRuns::smallest_run(pool_));
}

void RecordStore::make_run() {
  if (!runs_) runs_ = std::make_unique<SortedRuns>(*world_, pool_);
  bytes_in_runs_ += pages().bytes();
  runs_->add(std::exchange(pages_, std::make_unique<Spool>(pool_)));
  wanted_samples_ = std::min(wanted_samples_ + kSamplesPerRun, most_samples(pool_.memory()));
  samples_lease_.resize(
      std::min(std::max(samples_.size() * kTypicalSample, sampled_bytes_), pool_.memory().limit() / 16));
}

void RecordStore::take_sample(const Record& record) {
  const std::size_t size = std::min(record.key.size() + kLongestValueSample, kLongestKeySample);
  Sample sample{std::string(framing::joined(record).substr(0, size)), record.key.size(), 0};
  // Uneven steps, so that input with a period cannot fall into step with them.
  for (; until_sample_ < 0; sample.weight += stride_) {
    until_sample_ +=
        static_cast<std::int64_t>((stride_ / 2) + scale_hash(scramble(count_ + sample.weight), stride_));
  }
  sampled_bytes_ += sample.bytes.size();
  samples_.push_back(std::move(sample));
  if (samples_.size() >= 2 * wanted_samples_ || sampled_bytes_ > most_sampled_bytes(pool_.memory()))
    halve_samples();
}

// One of each two neighbours stays, and stands for both.
void RecordStore::halve_samples() {
  const std::size_t pairs = samples_.size() / 2;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const std::uint64_t first = samples_[2 * pair].weight;
    const std::uint64_t both = first + samples_[(2 * pair) + 1].weight;
    Sample kept =
        std::move(samples_[(2 * pair) + (scale_hash(scramble(count_ + pair), both) < first ? 0 : 1)]);
    kept.weight = both;
    samples_[pair] = std::move(kept);
  }
  const auto kept = static_cast<std::ptrdiff_t>(pairs);
  samples_.erase(samples_.begin() + kept, samples_.begin() + (2 * kept));
  sampled_bytes_ = sample_bytes(samples_);
  stride_ = std::max(2 * stride_, bytes() / pairs);
}

}  // namespace rankfold

#include "rankfold/shuffle/record_store.h"

#include <limits>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::size_t kFirstStride = 32;
// Records that agree this far go to one rank.
constexpr std::size_t kLongestKeySample = 1024;
constexpr std::size_t kLongestValueSample = 64;

}  // namespace

void RecordStore::reset(bool with_positions, std::size_t samples) {
  with_positions_ = with_positions;
  wanted_samples_ = samples;
  filter = nullptr;
  on_new_page = nullptr;
  take_pages();
}

void RecordStore::begin_segment(Segment segment) {
  const char* const end = put_unsigned(put_unsigned(segment_bytes_.data(), segment.index), segment.part);
  segment_size_ = static_cast<std::size_t>(end - segment_bytes_.data());
  ordinal_ = 0;
}

Spool& RecordStore::pages() {
  pages_->push(std::exchange(page_, {}));
  return *pages_;
}

std::unique_ptr<Spool> RecordStore::take_pages() {
  if (pages_) pages();
  count_ = 0;
  samples_.clear();
  stride_ = kFirstStride;
  until_sample_ = wanted_samples_ > 0 ? 0 : std::numeric_limits<std::int64_t>::max();
  return std::exchange(pages_, std::make_unique<Spool>(pool_));
}

void RecordStore::turn_page(std::size_t size) {
  if (on_new_page) on_new_page();
  pages();
  page_ = pool_.allocate(size);
}

void RecordStore::take_sample(const Record& record) {
  const std::size_t size = std::min(record.key.size() + kLongestValueSample, kLongestKeySample);
  Sample sample{std::string(framing::joined(record).substr(0, size)), record.key.size(), 0};
  // Uneven steps, so that input with a period cannot fall into step with them.
  for (; until_sample_ < 0; sample.weight += stride_) {
    until_sample_ +=
        static_cast<std::int64_t>((stride_ / 2) + scale_hash(scramble(count_ + sample.weight), stride_));
  }
  samples_.push_back(std::move(sample));
  if (samples_.size() < 2 * wanted_samples_) return;
  for (std::size_t pair = 0; pair < wanted_samples_; ++pair) {
    const std::uint64_t first = samples_[2 * pair].weight;
    const std::uint64_t both = first + samples_[(2 * pair) + 1].weight;
    Sample kept =
        std::move(samples_[(2 * pair) + (scale_hash(scramble(count_ + pair), both) < first ? 0 : 1)]);
    kept.weight = both;
    samples_[pair] = std::move(kept);
  }
  samples_.resize(wanted_samples_);
  stride_ = std::max(2 * stride_, bytes() / wanted_samples_);
}

}  // namespace rankfold

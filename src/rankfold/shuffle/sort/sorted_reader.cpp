#include "rankfold/shuffle/sort/sorted_reader.h"

#include <algorithm>

#include "rankfold/base/hash.h"
#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/sort/splitters.h"

namespace rankfold {
namespace {

std::size_t largest_run(const PagePool& pool) { return std::min(pool.memory().limit() / 8, 32 * kMiB); }

// Whole records, so that dividing by them always makes progress. Long ones are therefore few.
std::vector<Sample> sample_pages(Spool& records, std::size_t wanted, std::size_t most_bytes) {
  constexpr std::size_t kPerPage = 4;
  const std::size_t pages = std::min(records.page_count(), wanted / kPerPage);
  std::vector<Sample> samples;
  std::size_t bytes = 0;
  for (std::size_t step = 0; step < pages && bytes < most_bytes; ++step) {
    // Golden-ratio steps cover the spool evenly wherever they stop.
    const Page page = records.read(scale_hash((step + 1) * 0x9e3779b97f4a7c15, records.page_count()));
    const std::size_t stride = divide_up(page.size(), wanted / pages);
    const char* next = page.data() + scale_hash(scramble(step), stride);
    framing::for_each(page.bytes(), [&](const Record& record, std::string_view framed) {
      if (framing::end_of(record) <= next) return;
      samples.push_back(
          {std::string(framing::joined(record)), record.key.size(), std::max(stride, framed.size())});
      bytes += framed.size();
      next += std::max(stride, framed.size());
    });
  }
  return samples;
}

}  // namespace

std::size_t SortedReader::ideal_run(const PagePool& pool) { return std::min(largest_run(pool) / 4, kMiB); }

void SortedReader::start(std::unique_ptr<Spool> records, bool is_uniform) {
  parts_.clear();
  parts_.push_back({std::move(records), is_uniform});
  given_ = run_size_ = 0;
}

std::span<const Record> SortedReader::next() {
  if (given_ == run_size_ && !load_run()) return {};
  const std::size_t count = std::min(batch_.size(), run_size_ - given_);
  for (std::size_t i = 0; i < count; ++i) {
    const char* const framed = sorter_.at(given_ + i);
    __builtin_prefetch(framed + 64);
    batch_[i] = framing::get(framed);
  }
  given_ += count;
  return {batch_.data(), count};
}

bool SortedReader::fits(Spool& records) const {
  return records.page_count() == 1 || records.bytes() <= largest_run(pool_);
}

bool SortedReader::load_run() {
  run_.clear();
  while (run_.empty() && !parts_.empty()) {
    Spool& records = *parts_.back().records;
    if (records.empty()) {
      parts_.pop_back();
    } else if (parts_.back().is_uniform) {
      run_.push_back(records.pop());
    } else if (fits(records)) {
      while (!records.empty()) run_.push_back(records.pop());
    } else {
      divide(records);
    }
  }
  sorter_.sort(run_);
  given_ = 0;
  run_size_ = sorter_.size();
  return run_size_ > 0;
}

void SortedReader::divide(Spool& records) {
  const std::size_t buckets =
      std::clamp<std::uint64_t>(records.bytes() / ideal_run(pool_), 4, Exchange::most_buckets(pool_));
  std::vector<Sample> samples = sample_pages(records, 8 * buckets, largest_run(pool_) / 2);
  const Lease lease(pool_.memory(), 2 * sample_bytes(samples));
  const Splitters splitters(own_bounds(std::move(samples), buckets));
  Exchange parts(world_, pool_, splitters.buckets(), Exchange::Scope::kThisRank);
  while (!records.empty()) {
    parts.add_all(records.pop().bytes(),
                  [&](const Record& record) { return splitters.bucket_of(framing::joined(record)); });
  }
  parts.close();
  for (std::size_t part = splitters.buckets(); part-- > 0;)
    parts_.push_back({parts.take(part), splitters.is_uniform(part)});
}

}  // namespace rankfold

#include "rankfold/shuffle/partition.h"

#include <algorithm>

#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {
namespace {

std::uint64_t partition_of(const Record& record) {
  const char* at = record.key.data();
  return get_unsigned(at);
}

}  // namespace

void PartitionStep::open(std::size_t /*input*/) {
  const std::size_t most = std::max(Exchange::most_buckets(context().pool), context().world.ranks());
  while (bucket_of(partitions_ - 1) >= most) ++shift_;
  exchange_.emplace(context().world, context().pool, bucket_of(partitions_ - 1) + 1,
                    Exchange::Scope::kAllRanks);
}

void PartitionStep::begin_segment(std::size_t /*input*/, Segment segment) {
  segment_ = segment;
  ordinal_ = 0;
}

void PartitionStep::restore(std::size_t /*input*/, const Record& record) {
  exchange_->add(bucket_of(partition_of(record)), record);
}

void PartitionStep::produce(Outlet& outlet) {
  SortedReader reader(context().world, context().pool);
  for (const std::size_t bucket : exchange_->own_buckets()) {
    reader.start(exchange_->take(bucket));
    std::span<const Record> batch = reader.next();
    for (std::uint64_t partition = bucket << shift_;
         partition < partitions_ && bucket_of(partition) == bucket; ++partition) {
      const auto is_inside = [partition](const Record& record) { return partition_of(record) == partition; };
      outlet.begin_segment({partition}, static_cast<double>(partition) / static_cast<double>(partitions_));
      while (!batch.empty() && is_inside(batch.front())) {
        const std::span<const Record> inside(batch.begin(), std::ranges::partition_point(batch, is_inside));
        outlet.emit(inside);
        batch = inside.size() == batch.size() ? reader.next() : batch.subspan(inside.size());
      }
      outlet.end_segment();
    }
  }
  exchange_->finish();
  exchange_.reset();
}

}  // namespace rankfold

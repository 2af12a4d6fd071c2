#include "rankfold/runtime/report/stage_sums.h"

#include <vector>

namespace rankfold {

StageRecord total_of(std::span<const StageRecord> records) {
  StageRecord total;
  if (!records.empty()) total.start = records.front().start;
  for (const StageRecord& record : records) {
    total.start = std::min(total.start, record.start);
    total.end = std::max(total.end, record.end);
    total.items += record.items;
    total.bytes_spilled += record.bytes_spilled;
    total.peak_memory = std::max(total.peak_memory, record.peak_memory);
    total.cpu_seconds += record.cpu_seconds;
    total.traffic.bytes_sent += record.traffic.bytes_sent;
    total.traffic.bytes_received += record.traffic.bytes_received;
    total.traffic.network_bytes += record.traffic.network_bytes;
    total.traffic.collectives = std::max(total.traffic.collectives, record.traffic.collectives);
    total.traffic.seconds_waiting += record.traffic.seconds_waiting;
    total.traffic.seconds_blocked += record.traffic.seconds_blocked;
  }
  return total;
}

StageRecord mean_record(std::span<const StageRecord> ranks, std::span<const std::size_t> chosen) {
  std::vector<StageRecord> records;
  for (const std::size_t rank : chosen) records.push_back(ranks[rank]);
  StageRecord mean = total_of(records);
  mean.start = mean_of(records, &StageRecord::start);
  mean.end = mean_of(records, &StageRecord::end);
  for (std::uint64_t* sum : {&mean.items, &mean.bytes_spilled, &mean.traffic.bytes_sent,
                             &mean.traffic.bytes_received, &mean.traffic.network_bytes})
    *sum /= records.size();
  for (double* sum : {&mean.cpu_seconds, &mean.traffic.seconds_waiting, &mean.traffic.seconds_blocked})
    *sum /= static_cast<double>(records.size());
  return mean;
}

}  // namespace rankfold

#include "rankfold/shuffle/sort/sorted_runs.h"

#include <algorithm>
#include <queue>
#include <vector>

#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {
namespace {

using Reader = PackedRun::Reader;

constexpr std::size_t kRecordsPerPoll = 1024;

// The start of sorted, framed records that lies before `end`.
std::string_view part_before(std::string_view records, const RangeEnd& end, Compared compared) {
  if (!end) return records;
  const char* at = records.data();
  while (at != records.data() + records.size()) {
    const Record record = framing::get(at);
    if (compared_part(record, compared) >= *end) break;
    at = framing::end_of(record);
  }
  return {records.data(), at};
}

}  // namespace

std::size_t SortedRuns::smallest_run(const PagePool& pool) {
  return std::min(pool.memory().limit() / 4, 8 * kMiB);
}

void SortedRuns::add(std::unique_ptr<Spool> records) {
  if (records->empty()) return;
  PackedRun::Writer writer(runs_.emplace_back(pool_), codec_);
  if (records->bytes() <= smallest_run(pool_) + pool_.page_size()) {
    std::vector<Page> pages;
    while (!records->empty()) pages.push_back(records->pop());
    RunSorter sorter(pool_.memory());
    sorter.sort(pages);
    for (std::size_t index = 0; index < sorter.size(); ++index) {
      writer.add(framing::get(sorter.at(index)));
      if (index % kRecordsPerPoll == 0) world_.poll();
    }
  } else {
    SortedCursor cursor(world_, pool_);
    for (cursor.start(std::move(records)); !cursor.at_end(); cursor.advance()) writer.add(cursor.record());
  }
  writer.finish();
}

void SortedRuns::for_each(const Take& take) {
  for (PackedRun& run : runs_) {
    for (Reader reader(run, codec_, Reader::Use::kKeep); !reader.records().empty();) {
      take(reader.records());
      reader.skip(reader.records().size());
    }
  }
}

void SortedRuns::take_before(const RangeEnd& end, Compared compared, const Take& take) {
  if (readers_.empty()) {
    merge_until_readable();
    for (PackedRun& run : runs_) readers_.emplace_back(run, codec_, Reader::Use::kConsume);
  }
  for (Reader& reader : readers_) {
    while (true) {
      const std::string_view records = part_before(reader.records(), end, compared);
      if (records.empty()) break;
      take(records);
      reader.skip(records.size());
      world_.poll();
    }
  }
}

// All runs are read side by side, in a quarter of the budget. If they are too many for that, the first are
// merged, and so pass through scratch again.
void SortedRuns::merge_until_readable() {
  const std::size_t room = pool_.memory().limit() / 4;
  while (runs_.size() > 2) {
    std::size_t all = 0;
    std::size_t largest = 0;
    for (const PackedRun& run : runs_) {
      all += run.reading_bytes();
      largest = std::max(largest, run.reading_bytes());
    }
    // Merging cannot make the longest record shorter.
    if (all - largest <= room) return;
    const std::size_t excess = all - largest - room;
    std::size_t count = 2;
    for (std::size_t saved = runs_[1].reading_bytes(); count < runs_.size() && saved < excess; ++count) {
      saved += runs_[count].reading_bytes();
      if (saved > room) break;
    }
    merge_first(count);
  }
}

void SortedRuns::merge_first(std::size_t count) {
  struct Head {
    Record record;
    Reader* reader;

    bool operator>(const Head& other) const {
      return framing::joined(record) > framing::joined(other.record);
    }
  };
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto push_head = [&](Reader& reader) {
    if (!reader.records().empty()) heads.push({framing::get(reader.records().data()), &reader});
  };
  std::deque<Reader> readers;
  for (std::size_t run = 0; run < count; ++run)
    push_head(readers.emplace_back(runs_[run], codec_, Reader::Use::kConsume));
  PackedRun::Writer writer(runs_.emplace_back(pool_), codec_);
  for (std::size_t merged = 1; !heads.empty(); ++merged) {
    const auto [record, reader] = heads.top();
    heads.pop();
    writer.add(record);
    reader->skip(static_cast<std::size_t>(framing::end_of(record) - reader->records().data()));
    push_head(*reader);
    if (merged % kRecordsPerPoll == 0) world_.poll();
  }
  writer.finish();
  for (; count > 0; --count) runs_.pop_front();
}

}  // namespace rankfold

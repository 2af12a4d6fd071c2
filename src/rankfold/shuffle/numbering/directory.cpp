#include "rankfold/shuffle/numbering/directory.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "rankfold/base/bytes.h"
#include "rankfold/shuffle/exchange.h"

namespace rankfold {
namespace {

using DirectoryEntry = RecordDirectory::Entry;

constexpr std::uint64_t kEntriesPerPage = 128;
// Neighbouring indexes share a page for their first parts. The later parts of a stream have pages of their
// own.
constexpr std::uint64_t kFirstParts = 8;

std::uint64_t home_of(const DirectoryEntry& entry) { return entry.index / kEntriesPerPage; }

SpreadPages::Key page_key(const DirectoryEntry& entry) {
  if (entry.part < kFirstParts) return {home_of(entry)};
  return {home_of(entry),
          1 + (entry.index % kEntriesPerPage) + (entry.part / kEntriesPerPage * kEntriesPerPage)};
}

std::pair<std::uint64_t, std::uint64_t> entry_place(const DirectoryEntry& entry) {
  return {entry.index, entry.part};
}

// Collective. The entries whose home is this rank.
Buffer send_entries_home(Context& context, const std::vector<DirectoryEntry>& own) {
  World& world = context.world;
  Exchange exchange(world, context.pool, world.ranks(), Exchange::Scope::kAllRanks);
  for (const DirectoryEntry& entry : own)
    exchange.add_framed(home_of(entry) % world.ranks(), bytes_of_one(entry));
  exchange.close();
  const std::unique_ptr<Spool> received = exchange.take(static_cast<std::size_t>(world.rank()));
  exchange.finish();
  context.memory.require(received->bytes(), "numbering the records of so many splits");
  Buffer entries(context.memory, received->bytes());
  for (char* out = entries.data(); !received->empty();) out = copy_bytes(out, received->pop().bytes());
  return entries;
}

}  // namespace

RecordDirectory::RecordDirectory(Context& context, const std::vector<Entry>& own) : pages_(context.pool) {
  const Buffer buffer = send_entries_home(context, own);
  const std::span<Entry> entries = buffer.as<Entry>();
  std::ranges::sort(entries, {}, entry_place);

  std::vector<std::uint64_t> before(1 + context.world.max(entries.empty() ? 0 : home_of(entries.back())));
  for (const Entry& entry : entries) before[home_of(entry)] += entry.count;
  context.world.all_reduce(before, World::Op::kSum);
  count_ = std::reduce(before.begin(), before.end());
  std::exclusive_scan(before.begin(), before.end(), before.begin(), std::uint64_t{0});
  for (Entry& entry : entries) {
    entry.first = before[home_of(entry)];
    before[home_of(entry)] += entry.count;
  }

  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(page_key(entry), entry_place(entry)); });
  for (auto first = entries.begin(); first != entries.end();) {
    const auto end = std::ranges::upper_bound(first, entries.end(), page_key(*first), {}, page_key);
    pages_.add(page_key(*first), bytes_of(std::span(first, end)));
    first = end;
  }
}

std::optional<DirectoryEntry> RecordDirectory::find(SpreadPages::Fetcher& pages, Segment segment) {
  const Entry wanted{segment.index, segment.part};
  const std::string_view page = pages.get(page_key(wanted));
  const std::span entries(reinterpret_cast<const Entry*>(page.data()), page.size() / sizeof(Entry));
  const auto found = std::ranges::lower_bound(entries, entry_place(wanted), {}, entry_place);
  if (found == entries.end() || entry_place(*found) != entry_place(wanted)) return std::nullopt;
  return *found;
}

void RecordCounter::keep(const DirectoryEntry& entry) {
  own_.push_back(entry);
  lease_.resize(own_.capacity() * sizeof entry);
}

void RecordCounter::end_segment(std::size_t /*input*/, Segment segment) {
  keep({segment.index, segment.part, std::exchange(count_, 0)});
  if (journal_ != nullptr) journal_->add(Record{"", bytes_of_one(own_.back())});
}

void RecordCounter::restore(std::size_t /*input*/, const Record& record) {
  keep(load<DirectoryEntry>(record.value.data()));
}

std::shared_ptr<RecordDirectory> RecordCounter::directory() const {
  return std::make_shared<RecordDirectory>(context(), own_);
}

std::shared_ptr<RecordDirectory> CountedCache::directory() {
  const Lease lease(context().memory, stretches().size() * sizeof(DirectoryEntry));
  std::vector<DirectoryEntry> own;
  own.reserve(stretches().size());
  for (const Stretch& stretch : stretches())
    own.push_back({stretch.segment.index, stretch.segment.part, stretch.records});
  return std::make_shared<RecordDirectory>(context(), own);
}

}  // namespace rankfold

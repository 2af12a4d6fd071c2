#include "rankfold/shuffle/aggregate/aggregate.h"

#include <algorithm>

#include "rankfold/base/padded_copy.h"
#include "rankfold/runtime/checkpoint/journal.h"

namespace rankfold {
namespace {

constexpr std::size_t kStaging = 64 * kKiB;
// Enough that a bucket's table stays in the cache for a few gigabytes of distinct keys.
constexpr std::size_t kBuckets = 512;
// Beyond this, a record costs more to combine than to send and merge in a small table.
constexpr std::size_t kLargestCombiner = 480 * kMiB;
// A bucket whose table would be larger is divided further, which costs less than missing the cache.
constexpr std::size_t kLargestMergingTable = 48 * kMiB;

std::size_t bucket_of(std::uint64_t hash, unsigned level, std::size_t buckets) {
  return scale_hash(folded_multiply(hash, scramble((2 * level) + 1) | 1) * 0x9e3779b97f4a7c15, buckets);
}

}  // namespace

AggregateStep::AggregateStep(Context& context, std::string label, std::unique_ptr<Folder> folder)
    : Step(context, std::move(label)), staging_(context.memory), folder_(std::move(folder)) {
  send_ = [this](std::span<const Record> records, const std::uint64_t* hashes) {
    Exchange& exchange = exchanges_.back();
    const std::size_t buckets = exchange.buckets();
    std::array<std::size_t, KeyTable::kLargestBatch> targets;
    for (std::size_t i = 0; i < records.size(); ++i) {
      policy_.note_sent(hashes[i]);
      targets[i] = bucket_of(hashes[i], 0, buckets);
    }
    for (std::size_t i = 0; i < records.size(); ++i) {
      const Record& record = records[i];
      exchange.add(
          targets[i], record.key.size() + record.value.size(),
          [&](char* out) { return copy_padded<32>(out, record.key); },
          [&](char* out) { return copy_padded<16>(out, record.value); });
    }
    if (journal_ == nullptr) return;
    for (const Record& record : records) journal_->add(record);
  };
}

void AggregateStep::open(std::size_t input) {
  World& world = context().world;
  PagePool& pool = context().pool;
  const std::size_t each =
      std::max<std::size_t>(1, std::min(kBuckets, Exchange::most_buckets(pool)) / world.ranks());
  if (input == 0) exchanges_.clear();
  exchanges_.emplace_back(world, pool, each * world.ranks(), Exchange::Scope::kAllRanks);
  folder_->begin_dataset(input);
  table_.emplace(pool, *folder_, std::min(kLargestCombiner, pool.memory().limit() / 2));
  policy_ = {};
  cursor_ = {batch_.data(), batch_.data()};
}

void AggregateStep::turn_batch(KeyedBytes* end, std::size_t bound) {
  combine({batch_.data(), end});
  const std::size_t usual = std::min(kStaging, context().memory.limit() / 32);
  if (bound > staging_.size() || staging_.size() > std::max(usual, 4 * bound))
    staging_.resize(std::max(usual, bound));
  if (staging_.size() < usual) staging_.resize(usual);
  cursor_ = {batch_.data(), batch_.data() + table_->batch_size(), staging_.data(),
             staging_.data() + staging_.size()};
}

void AggregateStep::grow_table() {
  table_->grow([this] { context().world.poll(); });
}

void AggregateStep::make_room_in_table() {
  KeyTable& table = *table_;
  if (table.has_room()) return;
  if (table.can_grow() && policy_.should_grow(table.size(), table.slot_bytes())) {
    grow_table();
  } else {
    policy_.note_flush(table.size());
    table.drain(send_);
  }
}

void AggregateStep::add(std::span<KeyedBytes> batch) {
  for (std::size_t done = 0; done < batch.size(); done += table_->batch_size())
    combine(batch.subspan(done, std::min(table_->batch_size(), batch.size() - done)));
}

void AggregateStep::add_to_states(Folder::Updates adds) {
  policy_.note_records(adds.size());
  folder_->fold_inputs({}, adds);
  make_room_in_table();
}

void AggregateStep::combine(std::span<KeyedBytes> batch) {
  KeyTable& table = *table_;
  make_room_in_table();
  try {
    if (policy_.should_bypass(batch.size())) {
      table.pass_through(batch, send_);
    } else {
      policy_.note_records(batch.size());
      table.fold_inputs(batch);
    }
  } catch (const BadRecord& error) {
    // The reader has moved on, and would blame or skip another record.
    throw Error(std::string(error.what()) + ". Check records before " + label() +
                ", where their lines are known.");
  }
}

void AggregateStep::flush_journal(std::size_t /*input*/) {
  turn_batch(cursor_.next, 0);
  policy_.note_flush(0);
  table_->drain(send_);
}

void AggregateStep::restore(std::size_t /*input*/, const Record& record) {
  staging_.reserve(SlotKey::kSizeField + record.key.size());
  copy_bytes(staging_.data() + SlotKey::kSizeField, record.key);
  SlotKey key = SlotKey::unsettled(staging_.data(), record.key.size());
  key.settle();
  Exchange& exchange = exchanges_.back();
  exchange.add(bucket_of(key.hash(), 0, exchange.buckets()), record);
}

void AggregateStep::close(std::size_t input) {
  flush_journal(input);
  table_.reset();
  combine_within_host();
  staging_.resize(0);
  exchanges_.back().close();
}

void AggregateStep::start_merging() {
  table_.emplace(context().pool, *folder_, std::min(kLargestMergingTable, context().memory.limit() / 4));
}

// The ranks of a host often hold the same keys, which then need to cross a lagging network only once.
void AggregateStep::combine_within_host() {
  Exchange& exchange = exchanges_.back();
  bool pays = true;
  for (const auto& [bucket, pages] : exchange.gather_within_host()) {
    if (!table_) start_merging();
    const std::uint64_t before = pages->bytes();
    std::uint64_t after = 0;
    while (!pays && !pages->empty()) exchange.add_page(bucket, pages->pop());
    reduce(*pages, 1, [&, to = bucket](std::span<const Record> records, const std::uint64_t* /*hashes*/) {
      for (const Record& record : records) {
        exchange.add(to, record);
        after += framing::framed_bound(record);
      }
    });
    // A few pages may all be one rank's, and tell nothing.
    pays = pays && (before < 8 * context().pool.page_size() || 10 * after < 9 * before);
  }
  table_.reset();
}

void AggregateStep::produce(Outlet& outlet) {
  start_merging();
  Exchange& first = exchanges_.front();
  for (const std::size_t bucket : first.own_buckets()) {
    outlet.begin_segment({bucket}, static_cast<double>(bucket) / static_cast<double>(first.buckets()));
    const std::unique_ptr<Spool> pages = first.take(bucket);
    for (auto other = std::next(exchanges_.begin()); other != exchanges_.end(); ++other) {
      for (const std::unique_ptr<Spool> more = other->take(bucket); !more->empty();) pages->push(more->pop());
    }
    reduce(*pages, 1,
           [&](std::span<const Record> records, const std::uint64_t* /*hashes*/) { outlet.emit(records); });
    outlet.end_segment();
  }
  table_.reset();
  staging_.resize(0);
  for (Exchange& exchange : exchanges_) exchange.finish();
  exchanges_.clear();
}

// Calls f(batch, the batch's records) for the records of a page.
template <class F>
void AggregateStep::for_each_batch(const Page& page, F f) {
  const std::size_t batch_size = table_->batch_size();
  staging_.reserve(page.size() + (batch_size * SlotKey::kSizeField));
  fetch_all(page.bytes());
  for (const char* at = page.data(); at != page.end();) {
    const char* const first = at;
    // Long keys are listed and copied afterwards, which spares a branch that may be unpredictable.
    struct LongKey {
      std::size_t index;
      std::size_t size;
    };
    std::array<LongKey, KeyTable::kLargestBatch> long_keys;
    std::size_t long_count = 0;
    std::size_t count = 0;
    for (; count < batch_size && at != page.end(); ++count) {
      const Record record = framing::get(at);
      at = framing::end_of(record);
      batch_[count].bytes = record.value.data();
      const std::size_t size = record.key.size();
      batch_[count].key = SlotKey::from_short(record.key.data(), size & SlotKey::kLongestShort);
      long_keys[long_count] = {count, size};
      long_count += size > SlotKey::kLongestShort ? 1U : 0U;
    }
    for (char* field = staging_.data(); const auto [index, size] : std::span(long_keys).first(long_count)) {
      char* const end = copy_padded<32>(field + SlotKey::kSizeField, {batch_[index].bytes - size, size});
      batch_[index].key = SlotKey::unsettled(std::exchange(field, end), size);
    }
    f(std::span(batch_).first(count), std::string_view(first, at));
  }
}

// If the bucket's keys do not fit the table, they are divided by another hash, and each part is reduced
// alone.
void AggregateStep::reduce(Spool& bucket, unsigned level, const StateSink& sink) {
  KeyTable& table = *table_;
  table.set_level(level);
  const std::uint64_t all_bytes = bucket.bytes();
  std::optional<Exchange> parts;
  const auto divide = [&] {
    const std::uint64_t tables = all_bytes / std::max<std::uint64_t>(1, all_bytes - bucket.bytes());
    const std::size_t count =
        std::clamp<std::uint64_t>(16 * tables, 2, std::min(kBuckets, Exchange::most_buckets(context().pool)));
    parts.emplace(context().world, context().pool, count, Exchange::Scope::kThisRank);
    table.drain([&](std::span<const Record> records, const std::uint64_t* hashes) {
      for (std::size_t i = 0; i < records.size(); ++i)
        parts->add(bucket_of(hashes[i], level, count), records[i]);
    });
  };
  while (!bucket.empty()) {
    for_each_batch(bucket.pop(), [&](std::span<KeyedBytes> batch, std::string_view records) {
      if (!parts && !table.has_room()) table.can_grow() ? grow_table() : divide();
      if (!parts) {
        table.merge_states(batch);
        return;
      }
      KeyedBytes* keyed = batch.data();
      parts->add_all(records, [&](const Record& /*record*/) {
        keyed->key.settle();
        return bucket_of(keyed++->key.hash(), level, parts->buckets());
      });
    });
    context().world.poll();
  }
  if (!parts) {
    table.drain(sink);
    return;
  }
  parts->close();
  for (const std::size_t part : parts->own_buckets()) reduce(*parts->take(part), level + 1, sink);
}

}  // namespace rankfold

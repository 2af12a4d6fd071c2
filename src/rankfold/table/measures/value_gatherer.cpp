#include "rankfold/table/measures/value_gatherer.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "rankfold/table/measures/ordinal.h"

namespace rankfold {

ValueGatherer::ValueGatherer(PagePool& pool, std::shared_ptr<const MeasureLayout> layout, RecordStore& store)
    : Folder(sizeof(std::uint64_t)),
      layout_(std::move(layout)),
      store_(store),
      width_(layout_->ranked_columns.size()),
      // More would make longer lists, but leave the cache.
      most_bytes_(std::min(pool.memory().limit() / 16, 12 * kMiB)),
      list_(std::clamp<std::size_t>(pool.page_room() / 8 / sizeof(std::uint64_t), 4 * Ordinal::kMostWords,
                                    512)),
      table_(pool, *this, 2 * most_bytes_),
      key_of_row_(pool.memory()),
      words_(pool.memory()),
      long_ordinals_(pool.memory()),
      ordered_(pool.memory()),
      ends_(pool.memory()) {}

void ValueGatherer::add(std::span<KeyedBytes> batch) {
  for (std::size_t done = 0; done < batch.size(); done += table_.batch_size()) {
    if (!table_.has_room()) table_.can_grow() ? table_.grow([] {}) : flush();
    table_.fold_inputs(batch.subspan(done, std::min(table_.batch_size(), batch.size() - done)));
  }
  flush_if_full();
}

void ValueGatherer::add_to_states(Updates adds) {
  append(adds);
  flush_if_full();
}

void ValueGatherer::flush_if_full() {
  const std::size_t row_bytes = sizeof(std::uint32_t) + (2 * width_ * sizeof(std::uint64_t));
  if ((rows_ * row_bytes) + (long_count_ * sizeof(Ordinal)) >= most_bytes_) flush();
}

void ValueGatherer::fold_inputs(Updates starts, Updates adds) {
  for (const Update& update : starts) store(update.state, keys_++);
  append(starts);
  append(adds);
}

std::size_t ValueGatherer::encode(std::span<char* const> states, Buffer& /*bytes*/, Record* records) {
  for (const char* state : states) records++->value = {state, sizeof keys_};
  return states.size();
}

void ValueGatherer::append(Updates updates) {
  if (updates.empty()) return;
  key_of_row_.reserve((rows_ + updates.size()) * sizeof(std::uint32_t));
  words_.reserve((rows_ + updates.size()) * width_ * sizeof(std::uint64_t));
  std::uint32_t* key = &key_of_row_.as<std::uint32_t>()[rows_];
  for (const Update& update : updates) *key++ = load<std::uint32_t>(update.state);
  const std::size_t width = width_;
  for (std::size_t column = 0; column < width; ++column) {
    const std::size_t index = layout_->ranked_columns[column].term;
    std::uint64_t* const words = &words_.as<std::uint64_t>()[(rows_ * width) + column];
    for (std::size_t row = 0; row < updates.size(); ++row) {
      const Term term = term_at(updates[row].bytes, index);
      words[row * width] = term.scale() <= kMostWrittenScale
                               ? Ordinal::word_of({term.payload(), term.scale()})
                               : keep_any(term);
    }
  }
  rows_ += updates.size();
}

[[gnu::noinline]] std::uint64_t ValueGatherer::keep_any(Term term) {
  if (term.is_empty()) return 0;
  const Ordinal ordinal = Ordinal::of(widen(term, nullptr).number);
  if (Ordinal::words_from(ordinal.words[0]) == 1) return ordinal.words[0];
  long_ordinals_.reserve((long_count_ + 1) * sizeof(Ordinal));
  long_ordinals_.as<Ordinal>()[long_count_] = ordinal;
  return (2 * long_count_++) + 1;
}

// A counting sort.
void ValueGatherer::order_by_keys() {
  ends_.reserve(keys_ * sizeof(std::uint32_t));
  ordered_.reserve(rows_ * width_ * sizeof(std::uint64_t));
  const std::span<std::uint32_t> next = ends_.as<std::uint32_t>().first(keys_);
  const std::span<const std::uint32_t> keys = key_of_row_.as<std::uint32_t>().first(rows_);
  std::ranges::fill(next, 0);
  for (const std::uint32_t key : keys) ++next[key];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  const std::uint64_t* word = words_.as<std::uint64_t>().data();
  std::uint64_t* const ordered = ordered_.as<std::uint64_t>().data();
  const std::size_t width = width_;
  for (const std::uint32_t key : keys) {
    const std::size_t place = next[key]++;
    for (std::size_t column = 0; column < width; ++column) ordered[(column * keys.size()) + place] = *word++;
  }
}

void ValueGatherer::flush() {
  if (rows_ == 0) return;
  order_by_keys();
  const std::span<const std::uint32_t> ends = ends_.as<std::uint32_t>();
  const auto words_of = [&](const Record& record, std::size_t column) {
    const auto key = load<std::uint32_t>(record.value.data());
    const std::size_t first = key == 0 ? 0 : ends[key - 1];
    return ordered_.as<std::uint64_t>().subspan((column * rows_) + first, ends[key] - first);
  };
  table_.drain([&](std::span<const Record> records, const std::uint64_t* /*hashes*/) {
    for (std::size_t i = 0; i < records.size(); ++i) {
      // The table gives the keys in another order than their words lie in.
      const std::span<const std::uint64_t> later = words_of(records[std::min(i + 2, records.size() - 1)], 0);
      for (std::size_t at = 0; at < std::min<std::size_t>(later.size(), 128); at += 8)
        fetch_early(&later[at]);
      for (std::size_t column = 0; column < width_; ++column)
        store_list(column, records[i].key, words_of(records[i], column));
    }
  });
  keys_ = 0;
  rows_ = long_count_ = 0;
}

void ValueGatherer::store_list(std::size_t column, std::string_view key,
                               std::span<const std::uint64_t> words) {
  std::uint64_t* const list = list_.data();
  const std::uint64_t* const full = list + list_.size() - Ordinal::kMostWords;
  for (auto word = words.begin(); word != words.end();) {
    std::uint64_t* end = list;
    for (; word != words.end() && end <= full; ++word) {
      if (*word % 2 != 0) [[unlikely]] {
        end = std::ranges::copy(long_ordinals_.as<Ordinal>()[*word / 2].words, end).out;
      } else {
        *end = *word;
        end += *word != 0 ? 1 : 0;
      }
    }
    const std::string_view bytes(reinterpret_cast<const char*>(list), reinterpret_cast<const char*>(end));
    if (!bytes.empty()) store_.add(std::tuple(std::uint64_t{column}, key), bytes);
  }
}

}  // namespace rankfold

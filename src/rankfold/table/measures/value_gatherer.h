// Brings together the values that a rank has read for each key, so that they are stored and sent as lists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "rankfold/shuffle/aggregate/key_table.h"
#include "rankfold/shuffle/record_store.h"
#include "rankfold/table/measures/layout.h"
#include "rankfold/table/measures/term.h"

namespace rankfold {

// Its inputs are rows' terms. A record that it stores has as its key the place of a ranked column and the
// rows' key, and as its value some of their ordinals.
class ValueGatherer final : private Folder {
 public:
  ValueGatherer(PagePool& pool, std::shared_ptr<const MeasureLayout> layout, RecordStore& store);

  // As in AggregateStep.
  void add(std::span<KeyedBytes> batch);
  void add_to_states(Updates adds);
  const KeyTable& table() const { return table_; }

  // Stores all that it holds.
  void flush();

 private:
  // A key's state is its number, counted from 0 since the last flush.
  void fold_inputs(Updates starts, Updates adds) override;
  void merge_states(Updates /*starts*/, Updates /*adds*/) override {}
  std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) override;

  void append(Updates updates);
  std::uint64_t keep_any(Term term);
  void flush_if_full();
  void order_by_keys();
  void store_list(std::size_t column, std::string_view key, std::span<const std::uint64_t> words);

  std::shared_ptr<const MeasureLayout> layout_;
  RecordStore& store_;
  std::size_t width_;  // The number of ranked columns.
  std::size_t most_bytes_;
  std::vector<std::uint64_t> list_;  // Room for a record's value.
  KeyTable table_;

  std::uint32_t keys_ = 0;
  std::size_t rows_ = 0;
  Buffer key_of_row_;
  // By rows. A word is 0 if the cell is missing, or is an even ordinal, or is twice a place in long_ordinals_
  // plus 1.
  Buffer words_;
  Buffer long_ordinals_;
  std::size_t long_count_ = 0;
  // In a flush: the words by columns and then by keys, and where each key's rows end.
  Buffer ordered_;
  Buffer ends_;
};

}  // namespace rankfold

// Looks up the keys of a batch of rows in the table of an aggregation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/shuffle/aggregate/key_table.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/keys/key_source.h"

namespace rankfold {

// Some rows of a batch, each with the bytes that it adds to its key's state.
struct RowInputs {
  const Rows* rows;
  std::span<const std::uint32_t> chosen;
  const char* first;  // Those of row 0.
  std::size_t stride;
};

class BatchKeys {
 public:
  using Take = std::function<void(std::span<KeyedBytes> keys, const std::uint32_t* rows)>;

  BatchKeys(Memory& memory, KeySource source)
      : source_(std::move(source)),
        usual_staging_(std::min(32 * kKiB, memory.limit() / 32)),
        staging_(memory) {}

  // Hands on the keys, which are yet to be settled, a few at a time. Rejects the rows that have none.
  void for_each(const RowInputs& inputs, const Take& take);

  // Adds the rows to `step`, which has add(), add_to_states() and table() as AggregateStep does. Where the
  // keys come in small dictionaries, each combination of entries is looked up only once.
  template <class Step>
  void feed(RowInputs inputs, Step& step) {
    const bool has_codes = take_dictionaries(*inputs.rows);
    if (has_codes) step.add_to_states(take_known(inputs, step.table()));
    for_each(inputs, [&](std::span<KeyedBytes> keys, const std::uint32_t* rows) {
      step.add(keys);
      if (has_codes) remember(*inputs.rows, keys, rows, step.table());
    });
  }
  // Must be called before another table is fed.
  void forget();

 private:
  template <class Make>
  void make_keys(const RowInputs& inputs, const Take& take, Make make);
  bool take_dictionaries(const Rows& rows);
  // Leaves the other rows in `inputs`.
  Folder::Updates take_known(RowInputs& inputs, const KeyTable& table);
  template <class Code>
  Folder::Updates divide_rows(RowInputs& inputs, Code code_of);
  std::size_t code_of(const std::string_view* cells) const;
  void remember(const Rows& rows, std::span<const KeyedBytes> keys, const std::uint32_t* chosen,
                const KeyTable& table);
  void follow(const KeyTable& table);

  KeySource source_;
  std::size_t usual_staging_;
  Buffer staging_;  // Long and joined keys.
  std::vector<KeyedBytes> keys_;

  // A code stands for an entry of each of the key's dictionaries.
  std::vector<CellDictionary> dictionaries_;
  std::vector<char*> states_;               // Of each code, or null.
  std::vector<std::uint32_t> known_codes_;  // Those that have a state.
  std::uint64_t table_moves_ = 0;
  std::vector<Folder::Update> known_;
  std::vector<std::uint32_t> unknown_rows_;
};

}  // namespace rankfold

// Looks up the keys of a batch of rows in the table of an aggregation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/table/keys/key_source.h"
#include "rankfold/table/keys/known_states.h"

namespace rankfold {

class BatchKeys {
 public:
  using Take = std::function<void(std::span<KeyedBytes> keys, const std::uint32_t* rows)>;

  BatchKeys(Memory& memory, KeySource source)
      : source_(std::move(source)),
        usual_staging_(std::min(32 * kKiB, memory.limit() / 32)),
        staging_(memory),
        known_(memory, source_.first, source_.cells) {}

  // Hands on the keys, which are yet to be settled, a few at a time. Rejects the rows that have none.
  void for_each(const RowInputs& inputs, const Take& take);

  // Adds the rows to `step`, which has add(), add_to_states() and table() as AggregateStep does.
  template <class Step>
  void feed(RowInputs inputs, Step& step) {
    const bool has_codes = !source_.function && known_.suits(*inputs.rows);
    if (has_codes) step.add_to_states(known_.take_known(inputs, step.table()));
    if (inputs.chosen.empty()) return;
    for_each(inputs, [&](std::span<KeyedBytes> keys, const std::uint32_t* rows) {
      step.add(keys);
      if (has_codes) known_.remember(*inputs.rows, keys, rows, step.table());
    });
  }

 private:
  template <class Make>
  void make_keys(const RowInputs& inputs, const Take& take, Make make);

  KeySource source_;
  std::size_t usual_staging_;
  Buffer staging_;  // Long and joined keys.
  std::vector<KeyedBytes> keys_;
  KnownStates known_;
};

}  // namespace rankfold

// The narrow functions between two steps, as one type, so that they inline into a single loop.
//
// A chain has `Item`, what the step before it gives out; operator()(item, emit), which calls emit(values...)
// for each record that comes of the item; and end_segment(emit).
#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <utility>

#include "rankfold/dataset/values.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/record_store.h"
#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {

// What flat_map's function calls for each record that it makes.
template <class Next, class... Ts>
class Emitter {
 public:
  explicit Emitter(Next& next) : next_(next) {}
  [[gnu::always_inline]] void operator()(const Ts&... values) const { next_(values...); }

 private:
  Next& next_;
};

namespace detail {

// The start of a chain, which holds nothing back.
template <class ItemType>
struct Root {
  using Item = ItemType;
  template <class Emit>
  void end_segment(Emit& /*emit*/) {}
};

// Reads the fields of a RecordStore's records.
template <class... Ts>
struct StoredFields : Root<Record> {
  bool has_positions = false;

  template <class Emit>
  void operator()(const Record& record, Emit& emit) const {
    Decoder in(record.value);
    std::apply(emit, RecordStore::decode_fields<std::tuple<Ts...>>(in, has_positions));
  }
};

// Likewise, with the key before the one field.
template <class Key, class Value>
struct StoredPairs : Root<Record> {
  bool has_positions = false;

  template <class Emit>
  void operator()(const Record& record, Emit& emit) const {
    Decoder key(record.key);
    Decoder value(record.value);
    emit(decode<Form::kKey, Key>(key), RecordStore::decode_fields<Value>(value, has_positions));
  }
};

template <class Key, class State>
struct KeysAndStates : Root<Record> {
  template <class Emit>
  void operator()(const Record& record, Emit& emit) const {
    Decoder key(record.key);
    Decoder state(record.value);
    emit(decode<Form::kKeyTail, Key>(key), decode<Form::kValue, State>(state));
  }
};

template <class Key, class Value>
struct Groups : Root<SortedCursor*> {
  bool has_positions = false;

  template <class Emit>
  void operator()(SortedCursor* cursor, Emit& emit) const {
    // The key outlives the batch in which it was first seen.
    for (std::string padded; !cursor->at_end();) {
      const std::size_t size = cursor->record().key.size();
      padded.assign(cursor->record().key.data(), size + kIntegerBound);
      const std::string_view key(padded.data(), size);
      Decoder in(key);
      Group group{*cursor, key, has_positions};
      emit(decode<Form::kKey, Key>(in), Values<Value>(group));
      while (cursor->is_at(key)) cursor->advance();
    }
  }
};

// Runs `worker(values..., emit)` after `before`, and `worker.finish(emit)`, if there is one, after each
// segment.
template <class Before, class Worker, class... Outs>
struct Then {
  using Item = typename Before::Item;

  Before before;
  Worker worker;

  template <class Emit>
  void operator()(const Item& item, Emit& emit) {
    Emitter<Emit, Outs...> typed(emit);
    const auto feed = [&](const auto&... values) { worker(values..., typed); };
    before(item, feed);
  }

  template <class Emit>
  void end_segment(Emit& emit) {
    Emitter<Emit, Outs...> typed(emit);
    const auto feed = [&](const auto&... values) { worker(values..., typed); };
    before.end_segment(feed);
    if constexpr (requires { worker.finish(typed); }) worker.finish(typed);
  }
};

template <class Chain, class Sink>
class ChainFeeder final : public Feeder {
 public:
  ChainFeeder(Chain chain, Sink sink) : chain_(std::move(chain)), sink_(std::move(sink)) {}

  // Only if the whole chain is inlined do its links vanish; each one left costs a load for every record.
  [[gnu::flatten]] void consume(const void* items, std::size_t count) override {
    auto&& sink = borrow_sink();
    for (const auto& item : std::span(static_cast<const typename Chain::Item*>(items), count))
      chain_(item, sink);
  }
  void end_segment() override {
    auto&& sink = borrow_sink();
    chain_.end_segment(sink);
  }

 private:
  // A sink may offer a local object in its place, whose state the compiler can keep in registers.
  decltype(auto) borrow_sink() {
    if constexpr (requires { sink_.borrow(); }) {
      return sink_.borrow();
    } else {
      return (sink_);
    }
  }

  Chain chain_;
  Sink sink_;
};

}  // namespace detail
}  // namespace rankfold

// Folds the values of each key: combine on the rank that maps, exchange by hash, merge on the key's rank.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/aggregate/combining_policy.h"
#include "rankfold/shuffle/aggregate/key_table.h"
#include "rankfold/shuffle/exchange.h"

namespace rankfold {

// Gives out Records: the key in Form::kKeyTail and its state in Form::kValue. It takes its inputs one after
// the other.
class AggregateStep final : public Step, public Savable {
 public:
  AggregateStep(Context& context, std::string label, std::unique_ptr<Folder> folder);

  // The open end of the batch.
  struct Cursor {
    KeyedBytes* next = nullptr;
    KeyedBytes* end = nullptr;
    char* staged = nullptr;
    char* staging_end = nullptr;
  };

  // Adds records. It borrows the cursor while it lives, so that a loop can keep it in registers.
  class Adder {
   public:
    explicit Adder(AggregateStep& step) : step_(step), at_(step.cursor_) {}
    Adder(const Adder&) = delete;
    Adder& operator=(const Adder&) = delete;
    [[gnu::always_inline]] ~Adder() { step_.cursor_ = at_; }

    template <class Key, class Input>
    [[gnu::always_inline]] void operator()(const Key& key, const Input& input) {
      if constexpr (std::derived_from<Key, std::string_view> || std::same_as<Key, std::string>) {
        if (key.size() - 1 < SlotKey::kLongestShort && may_read_past(key.data(), 16)) [[likely]] {
          const SlotKey short_key = SlotKey::from_short(opaque(key.data()), key.size());
          push(short_key, make_room(encoded_bound(input)), input);
          return;
        }
      }
      char* const field = make_room(SlotKey::kSizeField + encoded_bound(key, input));
      char* const end = encode<Form::kKeyTail>(field + SlotKey::kSizeField, key);
      push(SlotKey::unsettled(field, static_cast<std::size_t>(end - field) - SlotKey::kSizeField), end,
           input);
    }

   private:
    [[gnu::always_inline]] char* make_room(std::size_t bound) {
      if (at_.next == at_.end || static_cast<std::size_t>(at_.staging_end - at_.staged) < bound)
          [[unlikely]] {
        step_.turn_batch(at_.next, bound);
        at_ = step_.cursor_;
      }
      return at_.staged;
    }

    template <class Input>
    [[gnu::always_inline]] void push(SlotKey key, char* bytes, const Input& input) {
      // In this order, an input that throws leaves no trace.
      at_.staged = encode<Form::kValue>(bytes, input);
      *at_.next++ = {key, bytes};
    }

    AggregateStep& step_;
    Cursor at_;
  };

  struct Sink {
    AggregateStep* step;
    Adder borrow() const { return Adder(*step); }
  };

  // In place of an Adder, for a caller that makes whole batches. Their bytes need to last only for the call.
  void add(std::span<KeyedBytes> batch);
  // Likewise for inputs whose states the caller has from table().find(). The states may move afterwards.
  void add_to_states(Folder::Updates adds);
  const KeyTable& table() const { return *table_; }

  bool is_ordered() const override { return false; }
  bool can_open(std::size_t input) const override { return input == 0 || input == exchanges_.size(); }
  void open(std::size_t input) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  // What is saved is what is sent: keys with their states so far.
  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void flush_journal(std::size_t input) override;
  void restore(std::size_t input, const Record& record) override;

 private:
  void turn_batch(KeyedBytes* end, std::size_t bound);
  void combine(std::span<KeyedBytes> batch);
  void make_room_in_table();
  void grow_table();
  void start_merging();
  void combine_within_host();
  void reduce(Spool& bucket, unsigned level, const StateSink& sink);
  template <class F>
  void for_each_batch(const Page& page, F f);

  Cursor cursor_;
  std::array<KeyedBytes, KeyTable::kLargestBatch> batch_{};
  Buffer staging_;  // The batch's inputs and long keys.

  std::unique_ptr<Folder> folder_;
  std::optional<KeyTable> table_;
  CombiningPolicy policy_;
  std::list<Exchange> exchanges_;  // One for each input so far.
  StateSink send_;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold

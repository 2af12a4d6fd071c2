// Folds the values of each key: combine on the rank that maps, exchange by hash, merge on the key's rank.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>

#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/combining_policy.h"
#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/key_table.h"

namespace rankfold {

// Gives out Records: the key in Form::kKeyTail and its state in Form::kValue.
class AggregateStep final : public Step {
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
        if (key.size() - 1 < SlotKey::kLongestShort && may_read_16_bytes(key.data())) [[likely]] {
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
      *at_.next++ = {key, bytes};
      at_.staged = encode<Form::kValue>(bytes, input);
    }

    AggregateStep& step_;
    Cursor at_;
  };

  struct Sink {
    AggregateStep* step;
    Adder borrow() const { return Adder(*step); }
  };

  bool is_ordered() const override { return false; }
  void open(std::size_t input) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  // What is saved is what is sent: keys with their states so far.
  bool can_save() const override { return true; }
  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void flush_journal(std::size_t input) override;
  void restore(std::size_t input, const Record& record) override;

 private:
  // Memory is mapped in pages of at least 4096 bytes, so a read that stays within one cannot fault.
  static bool may_read_16_bytes([[maybe_unused]] const char* at) {
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return reinterpret_cast<std::uintptr_t>(at) % 4096 <= 4096 - 16;
#endif
  }
  // Keeps the compiler from knowing which object is read past its end.
  static const char* opaque(const char* at) {
    asm("" : "+r"(at));
    return at;
  }

  void turn_batch(KeyedBytes* end, std::size_t bound);
  void combine(std::span<KeyedBytes> batch);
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
  std::optional<Exchange> exchange_;
  StateSink send_;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold

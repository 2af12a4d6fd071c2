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

  template <class Key, class Input>
  void add(const Key& key, const Input& input) {
    if constexpr (std::derived_from<Key, std::string_view> || std::same_as<Key, std::string>) {
      if (key.size() - 1 < SlotKey::kLongestShort && may_read_16_bytes(key.data())) [[likely]] {
        push(SlotKey::from_short(opaque(key.data()), key.size()), make_room(encoded_bound(input)), input);
        return;
      }
    }
    add_encoded(key, input);
  }

  bool is_ordered() const override { return false; }
  void open(std::size_t input) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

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

  template <class Key, class Input>
  void add_encoded(const Key& key, const Input& input) {
    char* const field = make_room(SlotKey::kSizeField + encoded_bound(key, input));
    char* const end = encode<Form::kKeyTail>(field + SlotKey::kSizeField, key);
    push(SlotKey::from_field(field, static_cast<std::size_t>(end - field) - SlotKey::kSizeField), end, input);
  }

  char* make_room(std::size_t bound) {
    if (next_ == batch_end_ || static_cast<std::size_t>(staging_end_ - staged_) < bound) [[unlikely]]
      turn_batch(bound);
    return staged_;
  }

  template <class Input>
  void push(SlotKey key, char* at, const Input& input) {
    *next_++ = {key, at};
    staged_ = encode<Form::kValue>(at, input);
  }

  void turn_batch(std::size_t bound);
  void combine(std::span<const KeyedBytes> batch);
  void reduce(Spool& bucket, unsigned level, Outlet& outlet);
  template <class F>
  void for_each_batch(const Page& page, F f);

  KeyedBytes* next_ = nullptr;
  KeyedBytes* batch_end_ = nullptr;
  char* staged_ = nullptr;
  char* staging_end_ = nullptr;
  std::array<KeyedBytes, KeyTable::kLargestBatch> batch_{};
  Buffer staging_;  // The batch's inputs and long keys.

  std::unique_ptr<Folder> folder_;
  std::optional<KeyTable> table_;
  CombiningPolicy policy_;
  std::optional<Exchange> exchange_;
  StateSink send_;
};

}  // namespace rankfold

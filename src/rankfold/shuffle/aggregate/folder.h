// The typed half of an aggregation. The table finds each key's state; a Folder does the arithmetic, a batch
// at a time.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "rankfold/base/memory.h"
#include "rankfold/record/codec.h"
#include "rankfold/record/record.h"

namespace rankfold {

class Folder {
 public:
  struct Update {
    char* state;
    const char* bytes;  // An input or another state, in Form::kValue.
  };
  using Updates = std::span<const Update>;

  // A state takes `state_size` bytes, a multiple of its alignment, and is moved by memcpy.
  explicit Folder(std::size_t state_size) : state_size_(state_size) {}
  virtual ~Folder() = default;

  std::size_t state_size() const { return state_size_; }
  virtual bool owns_heap() const { return false; }

  // The states of `starts` hold nothing so far. They are started before `adds` are applied.
  virtual void fold_inputs(Updates starts, Updates adds) = 0;
  virtual void merge_states(Updates starts, Updates adds) = 0;
  // Encodes the first few of `states` into `bytes`, sets the values of as many `records`, and returns how
  // many.
  virtual std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) = 0;

  // For an aggregation of several datasets, whose inputs may differ in form: those that follow are of this
  // one.
  virtual void begin_dataset(std::size_t /*index*/) {}
  // A folder may keep parts of its states in memory that it leases. They go when the table is empty again.
  virtual std::size_t leased_bytes() const { return 0; }
  virtual void forget_states() {}

  // Called only if owns_heap(). destroy() leaves zero bytes, and does nothing to them.
  virtual std::size_t heap_bytes(const char* /*state*/) const { return 0; }
  virtual void destroy(char* /*state*/) {}

 private:
  std::size_t state_size_;
};

// Rules has start(Input) -> State, add(State&, Input) and merge(State&, State).
template <class State, class Input, class Rules>
class TypedFolder final : public Folder {
 public:
  explicit TypedFolder(Rules rules)
      : Folder(kBoxed ? sizeof(void*) : sizeof(State)), rules_(std::move(rules)) {}

  bool owns_heap() const override { return kBoxed; }

  void fold_inputs(Updates starts, Updates adds) override {
    apply<Input>(starts, [&](char* state, Input&& input) { create(state, rules_.start(std::move(input))); });
    // A boxed state is two misses of the cache away. It may offer prefetch(input) for a third.
    if constexpr (kBoxed) {
      for (const Update& update : adds) __builtin_prefetch(&at(update.state));
    }
    if constexpr (requires(State& state, Input& input) { state.prefetch(input); }) {
      apply<Input>(adds, [](char* state, Input&& input) { at(state).prefetch(input); });
    }
    apply<Input>(adds, [&](char* state, Input&& input) { rules_.add(at(state), std::move(input)); });
  }

  void merge_states(Updates starts, Updates adds) override {
    apply<State>(starts, [&](char* state, State&& other) { create(state, std::move(other)); });
    apply<State>(adds, [&](char* state, State&& other) { rules_.merge(at(state), std::move(other)); });
  }

  std::size_t encode(std::span<char* const> states, Buffer& bytes, Record* records) override {
    std::size_t count = 0;
    std::size_t bound = 1;
    while (count < states.size() && bound < 256 * kKiB) bound += encoded_bound(at(states[count++]));
    bytes.reserve(bound);
    char* out = bytes.data();
    for (std::size_t i = 0; i < count; ++i) {
      char* const end = rankfold::encode<Form::kValue>(out, at(states[i]));
      records[i].value = {std::exchange(out, end), end};
    }
    return count;
  }

  std::size_t heap_bytes(const char* state) const override {
    constexpr std::size_t kAllocatorOverhead = 32;
    return sizeof(State) + kAllocatorOverhead + encoded_bound(at(const_cast<char*>(state)));
  }

  void destroy(char* state) override {
    if constexpr (kBoxed) {
      delete std::exchange(box_at(state), nullptr);
    }
  }

 private:
  static constexpr bool kBoxed = !std::is_trivially_copy_constructible_v<State> ||
                                 !std::is_trivially_destructible_v<State> || alignof(State) > 16;

  static State*& box_at(char* state) { return *reinterpret_cast<State**>(state); }

  static State& at(char* state) {
    if constexpr (kBoxed) return *box_at(state);
    return *std::launder(reinterpret_cast<State*>(state));
  }

  static void create(char* state, State&& value) {
    if constexpr (kBoxed) {
      box_at(state) = new State(std::move(value));
    } else {
      new (state) State(std::move(value));
    }
  }

  template <class T, class F>
  static void apply(Updates updates, F f) {
    for (const Update& update : updates) {
      Decoder in(std::string_view(update.bytes, update.bytes));  // A value marks its own end.
      f(update.state, decode<Form::kValue, T>(in));
    }
  }

  Rules rules_;
};

}  // namespace rankfold

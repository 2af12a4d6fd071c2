// The rules by which reduce_by_key, aggregate_by_key and distinct fold values.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/record/codec.h"
#include "rankfold/record/fields.h"

namespace rankfold::detail {

// Whether a value points into the bytes that it was decoded from, and so cannot be kept.
template <class T>
constexpr bool holds_view() {
  if constexpr (std::derived_from<T, std::string_view>) {
    return true;
  } else if constexpr (TupleLike<T> || PlainStruct<T>) {
    return []<class... Fields>(std::type_identity<std::tuple<const Fields&...>>) {
      return (holds_view<Fields>() || ...);
    }(std::type_identity<decltype(tie_fields(std::declval<T>()))>());
  } else if constexpr (requires { typename T::value_type; }) {
    return holds_view<typename T::value_type>();
  } else {
    return false;
  }
}

template <class F, class Value>
concept Plus = std::same_as<F, std::plus<>> || std::same_as<F, std::plus<Value>>;

[[noreturn]] inline void throw_sum_overflow() {
  throw Error("a sum does not fit in its integer type. Use a wider type for the values.");
}

// A sum of signed integers may leave their range and come back, so only the whole sum is checked.
struct SignedSum {
  __extension__ using Wide = __int128;
  Wide total;
};

struct SignedSumRules {
  static SignedSum start(std::int64_t term) { return {term}; }
  static void add(SignedSum& sum, std::int64_t term) { sum.total += term; }
  static void merge(SignedSum& sum, SignedSum other) { sum.total += other.total; }
};

template <class Value>
struct NarrowSum {
  template <class Key, class Emit>
  void operator()(const Key& key, SignedSum sum, Emit& emit) const {
    const auto value = static_cast<Value>(sum.total);
    if (value != sum.total) [[unlikely]]
      throw_sum_overflow();
    emit(key, value);
  }
};

template <class Value, class Reduce>
struct ReduceRules {
  Reduce reduce;

  static Value start(Value&& value) { return std::move(value); }
  void add(Value& state, Value&& value) {
    if constexpr (Plus<Reduce, Value> && std::integral<Value> && !std::same_as<Value, bool>) {
      if (__builtin_add_overflow(state, value, &state)) [[unlikely]]
        throw_sum_overflow();
    } else {
      state = reduce(std::move(state), std::move(value));
    }
  }
  void merge(Value& state, Value&& value) { add(state, std::move(value)); }
};

template <class State, class Add, class Merge>
struct AggregateRules {
  State initial;
  Add add;
  Merge merge;

  template <class Input>
  State start(Input&& input) {
    State state = initial;
    add(state, std::forward<Input>(input));
    return state;
  }
};

using Nothing = std::tuple<>;

}  // namespace rankfold::detail

// As an integer where it is one, so that it costs no more to send. Otherwise a mark, and then all its bytes.
template <>
struct rankfold::Codec<rankfold::detail::SignedSum> {
  using Sum = detail::SignedSum;
  static constexpr std::int64_t kMark = std::numeric_limits<std::int64_t>::min();

  static std::size_t bound(const Sum& /*sum*/) { return kIntegerBound + sizeof(Sum); }
  template <Form>
  static char* put(char* out, const Sum& sum) {
    const auto low = static_cast<std::int64_t>(sum.total);
    return low == sum.total && low != kMark ? put_signed(out, low) : store(put_signed(out, kMark), sum);
  }
  template <Form>
  static Sum get(Decoder& in) {
    const std::int64_t low = get_signed(in.at);
    return low != kMark ? Sum{low} : load<Sum>(in.take(sizeof(Sum)).data());
  }
};

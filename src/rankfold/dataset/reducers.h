// The rules by which reduce_by_key, aggregate_by_key and distinct fold values.
#pragma once

#include <concepts>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "rankfold/base/error.h"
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

template <class Value, class Reduce>
struct ReduceRules {
  Reduce reduce;

  static Value start(Value&& value) { return std::move(value); }
  void add(Value& state, Value&& value) {
    if constexpr (Plus<Reduce, Value> && std::integral<Value> && !std::same_as<Value, bool>) {
      if (__builtin_add_overflow(state, value, &state)) [[unlikely]] {
        throw Error("a sum does not fit in its integer type. Use a wider type for the values.");
      }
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

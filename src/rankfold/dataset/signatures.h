// Checks of users' functions, so that one with the wrong parameters gets one short compile error.
#pragma once

#include <type_traits>

namespace rankfold::detail {

// Stands for whatever comes after a flat_map, while its function is checked.
struct Nowhere {
  void operator()(const auto&... /*fields*/) const {}
};

// Each of these is false after its one message. The compiler prints `Fields`, which are what the function
// gets.
template <class Function, class... Fields>
constexpr bool takes() {
  constexpr bool kFits = std::is_invocable_v<Function&, const Fields&...>;
  static_assert(kFits, "rankfold: this function must have one parameter for each of the record's Fields.");
  return kFits;
}

template <class Function, class Emit, class... Fields>
constexpr bool takes_with_emit() {
  constexpr bool kFits = std::is_invocable_v<Function&, const Fields&..., Emit&>;
  static_assert(kFits,
                "rankfold: this function must have one parameter for each of the record's Fields, and then "
                "auto& emit.");
  return kFits;
}

template <class Function, class Value>
constexpr bool reduces() {
  constexpr bool kFits = std::is_invocable_r_v<Value, Function&, Value, Value>;
  static_assert(kFits, "rankfold: this function must take two of Value, and return one.");
  return kFits;
}

template <class Add, class Merge, class State, class Value>
constexpr bool aggregates() {
  constexpr bool kFits =
      std::is_invocable_v<Add&, State&, Value> && std::is_invocable_v<Merge&, State&, State>;
  static_assert(kFits, "rankfold: these functions must be add(State&, Value) and merge(State&, State).");
  return kFits;
}

// For where the type of the result depends on the function. A call of it is the one error, since the compiler
// says nothing of what is done with a result that has no type.
template <class... Fields>
auto the_function_must_have_one_parameter_for_each_of_these() = delete;

}  // namespace rankfold::detail

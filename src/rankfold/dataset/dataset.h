// Datasets: records of typed fields, spread over the ranks. docs/api.md is the reference.
//
// Every rank makes the same calls in the same order. Nothing runs until write(), cache(), collect(), count(),
// sum() or for_each(), so what a function captures by reference must live until then.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "rankfold/dataset/cells.h"
#include "rankfold/dataset/chain.h"
#include "rankfold/dataset/collected.h"
#include "rankfold/dataset/reducers.h"
#include "rankfold/dataset/signatures.h"
#include "rankfold/dataset/write_step.h"
#include "rankfold/runtime/plan.h"
#include "rankfold/shuffle/aggregate/aggregate.h"
#include "rankfold/shuffle/cache.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {

template <class Chain, class... Ts>
class Pipeline;

// A dataset with a type that can be spelled, for variables that are assigned in a loop and for parameters.
// Any pipeline with the same fields converts to it, through cache().
template <class... Ts>
using Dataset = Pipeline<detail::StoredFields<Ts...>, Ts...>;

// Sort keys for datasets of a key and a value.
inline constexpr auto by_key = [](const auto& key, const auto&...) {
  return key;
};  // NOLINT(*-identifier-naming)
inline constexpr auto value_descending = [](const auto&, const auto& value) {
  return Descending(value);
};  // NOLINT(*-identifier-naming)

// A step of the plan and the narrow functions that follow it.
template <class Chain, class... Ts>
class Pipeline {
  template <std::size_t kIndex>
  using Field = std::tuple_element_t<kIndex, std::tuple<Ts..., void, void>>;

 public:
  using Key = Field<0>;
  using Value = Field<1>;

  Pipeline(Plan& plan, std::shared_ptr<Step> step, Chain chain, std::string label = "")
      : plan_(&plan), step_(std::move(step)), chain_(std::move(chain)), label_(std::move(label)) {}

  template <class Other>
    requires std::same_as<Chain, detail::StoredFields<Ts...>>
  // NOLINTNEXTLINE(google-explicit-constructor)
  Pipeline(const Pipeline<Other, Ts...>& other) : Pipeline(other.cache()) {}

  // f(fields..., emit) calls emit(outs...) any number of times.
  template <class... Outs, class F>
  auto flat_map(F f) const {
    static_assert(sizeof...(Outs) > 0,
                  "rankfold: name the types that are emitted, as in flat_map<Key, Value>(...).");
    return checked_then<Outs...>("flat_map", std::move(f));
  }

  // Like flat_map, but worker.finish(emit) is also called after each segment, and may emit what was held
  // back.
  template <class... Outs, class Worker>
  auto map_partition(Worker worker) const {
    return checked_then<Outs...>("map_partition", std::move(worker));
  }

  // f(fields...) returns the new record: one value, or a pair or tuple of fields.
  template <std::invocable<const Ts&...> F>
  auto map(F f) const {
    using Result = std::decay_t<std::invoke_result_t<F&, const Ts&...>>;
    const auto spread = [&]<class... Outs>(std::type_identity<std::tuple<const Outs&...>>) {
      return then<std::remove_cvref_t<Outs>...>(
          "map", [f](const Ts&... fields, auto& emit) mutable { std::apply(emit, f(fields...)); });
    };
    if constexpr (TupleLike<Result> && !requires { typename Result::value_type; }) {
      return spread(std::type_identity<decltype(tie_fields(std::declval<Result>()))>());
    } else {
      return then<Result>("map", [f](const Ts&... fields, auto& emit) mutable { emit(f(fields...)); });
    }
  }
  template <class F>
  auto map(F /*f*/) const {
    return detail::the_function_must_have_one_parameter_for_each_of_these<Ts...>();
  }

  template <class F>
  auto filter(F keep) const {
    if constexpr (detail::takes<F, Ts...>()) {
      return then<Ts...>("filter", [keep = std::move(keep)](const Ts&... fields, auto& emit) mutable {
        if (keep(fields...)) emit(fields...);
      });
    } else {
      return *this;
    }
  }

  // One record a key. reduce(a, b) is associative and commutative. std::plus is exact on floating-point
  // values, and fails rather than overflow on integers.
  template <class Reduce>
  auto reduce_by_key(Reduce reduce) const {
    static_assert(kEncodable<Ts...>);
    if constexpr (detail::Plus<Reduce, Value> && std::floating_point<Value>) {
      const auto add = [](ExactSum& sum, const auto& term) { sum += term; };
      return aggregate_by_key(ExactSum(), add, add).map([](const Key& key, const ExactSum& sum) {
        return std::pair<const Key&, Value>(key, static_cast<Value>(sum.value()));
      });
    } else if constexpr (detail::Plus<Reduce, Value> && std::signed_integral<Value>) {
      return fold_by_key<detail::SignedSum>("reduce_by_key", detail::SignedSumRules())
          .template then<Key, Value>("", detail::NarrowSum<Value>());
    } else if constexpr (detail::reduces<Reduce, Value>()) {
      return fold_by_key<Value>("reduce_by_key", detail::ReduceRules<Value, Reduce>{std::move(reduce)});
    } else {
      return *this;
    }
  }

  // One state a key, from add(State&, value) and merge(State&, State), in any order. `initial` is neutral.
  template <class State, class Add, class Merge>
  auto aggregate_by_key(State initial, Add add, Merge merge) const {
    static_assert(kEncodable<Ts..., State>);
    if constexpr (detail::aggregates<Add, Merge, State, Value>()) {
      return fold_by_key<State>(
          "aggregate_by_key",
          detail::AggregateRules<State, Add, Merge>{std::move(initial), std::move(add), std::move(merge)});
    } else {
      return then<Key, State>("", detail::Nowhere());
    }
  }

  // aggregate_by_key with arithmetic of the caller's own.
  template <class State>
  auto fold_by_key(std::string label, std::unique_ptr<Folder> folder) const {
    static_assert(sizeof...(Ts) == 2,
                  "rankfold: this needs records of a key and a value. Use map() to make them.");
    auto step = std::make_shared<AggregateStep>(context(), std::move(label), std::move(folder));
    feed(*step, AggregateStep::Sink{step.get()});
    return Pipeline<detail::KeysAndStates<Key, State>, Key, State>(*plan_, std::move(step), {});
  }

  // Each different record once.
  auto distinct() const {
    static_assert(kEncodable<Ts...>);
    using detail::Nothing;
    using Whole = std::conditional_t<sizeof...(Ts) == 1, Key, std::tuple<Ts...>>;
    const auto first = [](Nothing, Nothing) { return Nothing(); };
    return then<Whole, Nothing>("", [](const Ts&... fields, auto& emit) { emit(Whole{fields...}, {}); })
        .template fold_by_key<Nothing>("distinct", detail::ReduceRules<Nothing, decltype(first)>{first})
        .template then<Ts...>("", [](const Whole& whole, Nothing, auto& emit) {
          if constexpr (sizeof...(Ts) == 1) {
            emit(whole);
          } else {
            std::apply(emit, whole);
          }
        });
  }

  // Records of a key and its Values, in key order. A group streams, so it may be larger than memory.
  auto group_by_key() const {
    static_assert(kEncodable<Ts...>);
    static_assert(sizeof...(Ts) == 2,
                  "rankfold: this needs records of a key and a value. Use map() to make them.");
    auto step = std::make_shared<GroupStep>(context(), "group_by_key");
    feed(*step, [&store = step->store()](const Ts&... fields) { store.add(fields...); });
    return Pipeline<detail::Groups<Key, Value>, Key, Values<Value>>(*plan_, std::move(step),
                                                                    {{}, is_ordered()});
  }

  // Ascending by key(fields...). Ties keep their order if the dataset has one, and else go by their fields.
  template <class F>
  Dataset<Ts...> sort_by(F key) const {
    return sorted("sort_by", std::move(key), kAll);
  }

  // Records of a key and a value, in key order. Unlike sort_by(by_key), it moves each key once. It
  // keeps the first `count`, as top() does.
  auto sort_by_key(std::uint64_t count = kAll) const {
    return Pipeline<detail::StoredPairs<Key, Value>, Key, Value>(*plan_, sort_of_pairs(count),
                                                                 {{}, is_ordered()});
  }

  // Likewise, but the values alone.
  auto values_by_key(std::uint64_t count = kAll) const {
    return Dataset<Value>(*plan_, sort_of_pairs(count), {{}, is_ordered()});
  }

  // The first `count` records of sort_by(key), without sorting the rest.
  template <class F>
  Dataset<Ts...> top(std::uint64_t count, F key) const {
    return sorted(label_of_sort(count), std::move(key), count);
  }

  // Computes the dataset now and keeps it, in memory or on scratch, for any number of uses.
  Dataset<Ts...> cache() const {
    static_assert(kEncodable<Ts...>);
    auto step = std::make_shared<CacheStep>(context(), "cache", is_ordered());
    feed_cache(*step);
    plan_->run(step);
    return {*plan_, std::move(step), {}};
  }

  // This dataset's records, then those of `other`.
  template <class Other>
  Dataset<Ts...> concat(const Pipeline<Other, Ts...>& other) const {
    auto step = std::make_shared<CacheStep>(context(), "concat", is_ordered() && other.is_ordered());
    feed_cache(*step);
    other.feed_cache(*step);
    return {*plan_, std::move(step), {}};
  }

  // Writes a table to the job's output, or to `path`. Without column names, plain lines.
  void write(const std::vector<std::string>& columns) const { write(context().settings.output, columns); }
  void write(const std::string& path, const std::vector<std::string>& columns) const {
    auto step = std::make_shared<WriteStep>(context(), path, columns);
    step->add_input(edge_to_writer(step->rows(), WriteFields()));
    plan_->run(std::move(step));
  }

  // All records, in order, on every rank: for small datasets. Empty under --plan.
  Collected<Ts...> collect() const {
    auto step = std::make_shared<CacheStep>(context(), "collect");
    feed_in_order(*step, cache_sink(*step));
    plan_->run_now(step);
    return plan_->is_dry() ? Collected<Ts...>() : Collected<Ts...>(step->collect());
  }

  // Calls f(fields...) for each record, on the rank that has it.
  template <class F>
  void for_each(F f, std::string label = "for_each") const {
    auto step = std::make_shared<Step>(context(), std::move(label));
    if constexpr (detail::takes<F, Ts...>()) feed(*step, std::move(f));
    plan_->run_now(std::move(step));
  }

  std::uint64_t count() const {
    std::uint64_t own = 0;
    for_each([&](const Ts&...) { ++own; }, "count");
    return context().world.sum(own);
  }

  // The exact sum of term(fields...), which is a number.
  template <std::invocable<const Ts&...> F>
  auto sum(F term) const {
    using Term = std::invoke_result_t<F&, const Ts&...>;
    const auto sums = map([term](const Ts&... fields) mutable { return std::pair(true, term(fields...)); })
                          .reduce_by_key(std::plus{})
                          .collect();
    return sums.empty() ? Term() : std::get<1>(sums[0]);
  }
  template <class F>
  auto sum(F term) const {
    return map(term);
  }

  // What follows is for writing new kinds of step.

  // Whether the records have an order that is the same at any rank count and budget.
  bool is_ordered() const { return step_->is_ordered(); }
  Step& step() const { return *step_; }
  Plan& plan() const { return *plan_; }
  Context& context() const { return plan_->context(); }

  // Makes this the next input of `step`, through sink(fields...).
  template <class Sink>
  void feed(Step& step, Sink sink) const {
    step.add_input(edge_to(std::move(sink)));
  }
  // Likewise, but a dataset that has no order is sorted by its fields first.
  template <class Sink>
  void feed_in_order(Step& step, Sink sink) const {
    step.add_input(ordered_edge_to(std::move(sink)));
  }
  // An edge that makes each record, in order, a row of `rows`, through write(RowWriter&, fields...).
  template <class Write>
  Edge edge_to_writer(RowWriter* rows, Write write) const {
    return ordered_edge_to([rows, write = std::move(write)](const Ts&... fields) mutable {
      RowWriter& row = *rows;
      write(row, fields...);
      row.end_row();
    });
  }
  // flat_map, under another name in the plan.
  template <class... Outs, class Worker>
  auto then(const std::string& name, Worker worker) const {
    using Longer = detail::Then<Chain, Worker, Outs...>;
    return Pipeline<Longer, Outs...>(*plan_, step_, Longer{chain_, std::move(worker)},
                                     joined_labels(label_, name));
  }

 private:
  template <class, class...>
  friend class Pipeline;

  template <class... Outs, class Worker>
  auto checked_then(const std::string& name, Worker worker) const {
    if constexpr (detail::takes_with_emit<Worker, Emitter<detail::Nowhere, Outs...>, Ts...>()) {
      return then<Outs...>(name, std::move(worker));
    } else {
      return then<Outs...>(name, detail::Nowhere());
    }
  }

  template <class Sink>
  Edge edge_to(Sink sink) const {
    return step_->edge_to(step_, std::make_unique<detail::ChainFeeder<Chain, Sink>>(chain_, std::move(sink)),
                          label_);
  }

  template <class Sink>
  Edge ordered_edge_to(Sink sink) const {
    if (is_ordered()) return edge_to(std::move(sink));
    return sorted("sort", [](const Ts&...) { return detail::Nothing(); }, kAll).edge_to(std::move(sink));
  }

  template <class State, class Rules>
    requires(!std::convertible_to<Rules, std::unique_ptr<Folder>>)
  auto fold_by_key(std::string label, Rules rules) const {
    static_assert(!detail::holds_view<State>(),
                  "rankfold: a value that is reduced must own its text. Use std::string.");
    return fold_by_key<State>(std::move(label),
                              std::make_unique<TypedFolder<State, Value, Rules>>(std::move(rules)));
  }

  template <class F>
  Dataset<Ts...> sorted(std::string label, F key, std::uint64_t limit) const {
    auto step = std::make_shared<SortStep>(context(), std::move(label), limit);
    if constexpr (detail::takes<F, Ts...>()) {
      static_assert(kEncodable<std::decay_t<std::invoke_result_t<F&, const Ts&...>>, Ts...>);
      feed(*step, [&store = step->store(), key](const Ts&... fields) mutable {
        store.add(key(fields...), fields...);
      });
    }
    return {*plan_, std::move(step), {{}, is_ordered()}};
  }

  static std::string label_of_sort(std::uint64_t count) {
    return count == kAll ? "sort_by" : "top " + std::to_string(count);
  }

  std::shared_ptr<Step> sort_of_pairs(std::uint64_t count) const {
    static_assert(sizeof...(Ts) == 2,
                  "rankfold: this needs records of a key and a value. Use map() to make them.");
    auto step = std::make_shared<SortStep>(context(), label_of_sort(count), count);
    feed(*step, [&store = step->store()](const Ts&... fields) { store.add(fields...); });
    return step;
  }

  static auto cache_sink(CacheStep& step) {
    return [&store = step.store()](const Ts&... fields) { store.add(detail::Nothing(), fields...); };
  }
  void feed_cache(CacheStep& step) const { feed(step, cache_sink(step)); }

  Plan* plan_;
  std::shared_ptr<Step> step_;
  Chain chain_;
  std::string label_;
};

}  // namespace rankfold

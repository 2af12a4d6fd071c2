// The records of a dataset with their numbers, and the choice of some by those numbers. docs/api.md is the
// reference.
//
//   const auto lines = numbered(job.read_lines(job.inputs()));
//   const NumberSet firsts(lines.records().map(text_and_number).reduce_by_key(least).map(number),
//   lines.count()); lines.records(only(firsts)).map(text).write({});
//
// Numbers count from 0 in the dataset's order, whatever the ranks, the budget and the splits.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "rankfold/dataset/dataset.h"
#include "rankfold/shuffle/numbering/second_look.h"

namespace rankfold {

// Some of the numbers below a bound. It takes a bit for each, spread over the ranks.
class NumberSet {
 public:
  // Collective. Computes `numbers` now. They may come in any order, and more than once.
  template <class Chain>
  NumberSet(const Pipeline<Chain, std::uint64_t>& numbers, std::uint64_t bound)
      : NumberSet(numbers, bound, nullptr) {}

  // Collective. This set and those numbers.
  template <class Chain>
  NumberSet with(const Pipeline<Chain, std::uint64_t>& numbers) const {
    return {numbers, step_->bound(), step_};
  }
  std::uint64_t size() const { return step_->size(); }

  friend Choice only(const NumberSet& set);
  friend Choice all_but(const NumberSet& set);

 private:
  template <class Chain>
  NumberSet(const Pipeline<Chain, std::uint64_t>& numbers, std::uint64_t bound,
            std::shared_ptr<NumberSetStep> base)
      : step_(std::make_shared<NumberSetStep>(numbers.context(), bound, std::move(base))) {
    numbers.feed(*step_, [&set = *step_](std::uint64_t number) { set.add(number); });
    numbers.plan().run_now(step_);
  }

  std::shared_ptr<NumberSetStep> step_;
};

inline Choice only(const NumberSet& set) { return {.set = set.step_}; }
inline Choice all_but(const NumberSet& set) {
  return {.set = set.step_, .members = Choice::Members::kDropped};
}
// `test` may be asked about a number more than once, on any rank.
inline Choice only_if(std::function<bool(std::uint64_t number)> test) { return {.test = std::move(test)}; }

namespace detail {

template <class... Ts>
struct NumberedItems : Root<std::tuple<std::uint64_t, const Ts&...>> {
  template <class Emit>
  void operator()(const std::tuple<std::uint64_t, const Ts&...>& item, Emit& emit) const {
    std::apply(emit, item);
  }
};

// The edge by which a step would get the records, through sink(fields...).
template <class Records, class Sink>
Edge edge_of(const Records& records, Sink sink) {
  Step reader(records.context(), "");
  records.feed(reader, std::move(sink));
  return std::move(reader.inputs().front());
}

template <class Records>
bool can_read_again(const Records& records) {
  return can_look_again(records.context(), *edge_of(records, Nowhere()).from);
}

// Collective. One pass, which keeps nothing but the size of each segment.
template <class Records>
std::shared_ptr<RecordDirectory> count_segments(const Records& records) {
  const auto step = std::make_shared<RecordCounter>(records.context());
  records.feed(*step, [&counter = *step](const auto&...) { counter.add(); });
  records.plan().run_now(step);
  return step->directory();
}

}  // namespace detail

// Records of a number and the fields, in order.
template <class... Ts>
using NumberedRecords = Pipeline<detail::NumberedItems<Ts...>, std::uint64_t, Ts...>;

// A dataset that has been counted, and can be read any number of times.
template <class... Ts>
class Numbered {
 public:
  // `records` can be read again, and `directory` has the sizes of their segments. `unused_cells` is as in
  // SecondLook.
  template <class Chain>
  Numbered(const Pipeline<Chain, Ts...>& records, std::shared_ptr<RecordDirectory> directory,
           std::optional<std::size_t> unused_cells = {})
      : plan_(&records.plan()), look_{connector(records), std::move(directory), {}, unused_cells} {}

  std::uint64_t count() const { return look_.directory->count(); }
  const std::shared_ptr<RecordDirectory>& directory() const { return look_.directory; }

  // The chosen records, or all. No record moves between ranks.
  NumberedRecords<Ts...> records(Choice choice = {}, OnResuming on_resuming = OnResuming::kRestore) const {
    SecondLook look = look_;
    look.choice = std::move(choice);
    look.on_resuming = on_resuming;
    return {*plan_, second_look_step(plan_->context(), std::move(look)), {}};
  }

 private:
  template <class Records>
  static auto connector(const Records& records) {
    return [records](const ChosenRecords& to) {
      return detail::edge_of(records, [&to](const Ts&... fields) {
        if (!to.cursor->advance()) return;
        const typename detail::NumberedItems<Ts...>::Item item(to.cursor->number(), fields...);
        to.feeder->consume(&item, 1);
      });
    };
  }

  Plan* plan_;
  SecondLook look_;
};

// Collective. Computes the records now and keeps them, as cache() does. Those without an order are sorted by
// their fields.
template <class Chain, class... Ts>
Numbered<Ts...> numbered_cache(const Pipeline<Chain, Ts...>& records,
                               std::string label = "number and cache") {
  static_assert(kEncodable<Ts...>);
  const auto step = std::make_shared<CountedCache>(records.context(), std::move(label));
  records.feed_in_order(
      *step, [&store = step->store()](const Ts&... fields) { store.add(detail::Nothing(), fields...); });
  records.plan().run_now(step);
  return {Dataset<Ts...>(records.plan(), step, {}), step->directory()};
}

// Collective. Counts the records now. Those that come straight from files or a cache are read again at each
// use, and any others are kept.
template <class Chain, class... Ts>
Numbered<Ts...> numbered(const Pipeline<Chain, Ts...>& records) {
  if (!detail::can_read_again(records)) return numbered_cache(records);
  return {records, detail::count_segments(records)};
}

}  // namespace rankfold

// Runs the operators of the Dataset API on files of `key<TAB>number` lines, each into a file of its own, for
// tests/api/test_datasets.py to compare with plain Python.
#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "rankfold/rankfold.h"

namespace {

using rankfold::Dataset;
using rankfold::Descending;
using rankfold::Job;
using rankfold::JoinOrder;
using rankfold::Values;
using Key = std::string_view;
using Number = std::int64_t;

struct Spread {
  Number least;
  Number most;
  std::string last_digits;
};

auto read_pairs(Job& job, const std::string& path) {
  return job.read_lines({path}).map([](std::string_view line) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) throw rankfold::BadRecord("there is no tab");
    Number number = 0;
    std::from_chars(line.data() + tab + 1, line.data() + line.size(), number);
    return std::pair(line.substr(0, tab), number);
  });
}

void aggregations(const Dataset<Key, Number>& pairs) {
  pairs.reduce_by_key(std::plus{}).write("sums.jsonl", {"key", "sum"});
  pairs.map([](Key key, Number n) { return std::pair(std::tuple(n % 3, key), static_cast<double>(n) / 10); })
      .reduce_by_key(std::plus{})
      .write("real_sums.jsonl", {"rest", "key", "sum"});
  pairs
      .map([](Key key, Number n) {
        return std::pair(key, Spread{n, n, std::to_string(n).substr(std::to_string(n).size() - 1)});
      })
      .reduce_by_key([](const Spread& a, const Spread& b) {
        std::string digits;
        std::ranges::set_union(a.last_digits, b.last_digits, std::back_inserter(digits));
        return Spread{std::min(a.least, b.least), std::max(a.most, b.most), digits};
      })
      .write("spreads.jsonl", {"key", "least", "most", "digits"});
  pairs.distinct().write("distinct.jsonl", {"key", "number"});
}

void orderings(const Dataset<Key, Number>& pairs) {
  pairs.sort_by(rankfold::by_key).write("by_key.jsonl", {"key", "number"});
  pairs.sort_by([](Key key, Number n) { return std::tuple(n % 5, Descending(key)); })
      .write("mixed.jsonl", {"key", "number"});
  pairs.top(100, rankfold::value_descending).write("top.jsonl", {"key", "number"});
  pairs.group_by_key()
      .flat_map<Key, Number, Number>([](Key key, const Values<Number>& numbers, auto& emit) {
        Number place = 0;
        for (const Number number : numbers) emit(key, place++, number);
      })
      .write("groups.jsonl", {"key", "place", "number"});
  // Views that were copied out of a group are read only after it has streamed past.
  pairs.map([](Key key, Number n) { return std::pair(n % 2, key); })
      .group_by_key()
      .flat_map<Number, Key>([](Number rest, Values<Key> keys, auto& emit) {
        const auto all = rest == 0 ? keys.to_vector() : std::vector(keys.begin(), keys.end());
        for (auto key = all.rbegin(); key != all.rend(); ++key) emit(rest, *key);
      })
      .write("reversed.jsonl", {"rest", "key"});
  pairs.distinct().map([](Key /*key*/, Number n) { return n % 2; }).write("repeats.jsonl", {"rest"});
}

void joins(const Dataset<Key, Number>& left, const Dataset<Key, Number>& right, const std::string& name) {
  join(left, right, JoinOrder::kByKey).write(name + "_inner.jsonl", {"key", "left", "right"});
  join(left, right).write(name + "_any.jsonl", {"key", "left", "right"});
  left_join(left, right, JoinOrder::kByKey).write(name + "_left.jsonl", {"key", "left", "right"});
  semi_join(left, right, JoinOrder::kByKey).write(name + "_semi.jsonl", {"key", "left"});
  anti_join(left, right, JoinOrder::kByKey).write(name + "_anti.jsonl", {"key", "left"});
}

void loop(Job& job, const Dataset<Key, Number>& pairs) {
  Dataset<Key, Number> halves = pairs.concat(pairs);
  for (int round = 0; round < 3; ++round)
    halves = halves.map([](Key key, Number n) { return std::pair(key, n / 2); });
  const Number sum = halves.sum([](Key /*key*/, Number n) { return n; });
  const std::uint64_t count = halves.count();
  const auto all = halves.collect();
  job.range(1)
      .map([&](std::uint64_t /*zero*/) { return std::tuple(sum, count, all.size()); })
      .write("loop.jsonl", {"sum", "count", "collected"});
  halves.write("halves.jsonl", {"key", "number"});
}

void run(Job& job) {
  const auto lines = read_pairs(job, job.inputs().at(0));
  if (job.inputs().size() == 1) {
    lines
        .filter([](Key key, Number /*n*/) {
          return key == "throw" ? throw std::runtime_error("a user's error") : true;
        })
        .reduce_by_key(std::plus{})
        .write({"key", "sum"});
    return;
  }
  const Dataset<Key, Number> big = lines;
  const Dataset<Key, Number> small = read_pairs(job, job.inputs().at(1));
  job.together([&] {
    aggregations(big);
    orderings(big);
  });
  joins(big, small, "big_small");
  joins(small, big, "small_big");
  loop(job, small);
}

}  // namespace

int main(int argc, char** argv) { return rankfold::run(argc, argv, run); }

// The first records of a dataset, or of each of its groups.
#pragma once

#include <cstdint>
#include <memory>

#include "rankfold/dataset/dataset.h"
#include "rankfold/shuffle/limit.h"
#include "rankfold/shuffle/sort/group_top.h"

namespace rankfold {
namespace detail {

// Reads what RecordStore::add_ranked() stores.
template <class Group, class Key, class Value>
struct RankedRecords : Root<Record> {
  bool has_positions = false;

  template <class Emit>
  void operator()(const Record& record, Emit& emit) const {
    Decoder group(record.key);
    Decoder rest(record.value);
    const auto key = decode<Form::kKey, Key>(rest);
    emit(decode<Form::kKey, Group>(group), key, RecordStore::decode_fields<Value>(rest, has_positions));
  }
};

}  // namespace detail

// The first `count` records, in the order in which they would be written. If they come straight from files,
// the reading ends soon after them.
template <class Chain, class... Ts>
Dataset<Ts...> first(const Pipeline<Chain, Ts...>& records, std::uint64_t count) {
  static_assert(kEncodable<Ts...>);
  auto step = std::make_shared<LimitStep>(records.context(), count);
  records.feed_in_order(*step, [&limit = *step](const Ts&... fields) {
    if (limit.admits()) limit.store().add(detail::Nothing(), fields...);
  });
  return {records.plan(), std::move(step), {}};
}

// For each group, the `count` records that have the least keys, in order of group and key. Ties are settled
// as in sort_by().
template <class Chain, class Group, class Key, class Value>
auto top_of_each_group(const Pipeline<Chain, Group, Key, Value>& records, std::uint64_t count) {
  static_assert(kEncodable<Group, Key, Value>);
  auto step = std::make_shared<GroupTopStep>(records.context(), count);
  records.feed(*step, [&store = step->arrivals()](const Group& group, const Key& key, const Value& value) {
    store.add_ranked(group, key, value);
  });
  return Pipeline<detail::RankedRecords<Group, Key, Value>, Group, Key, Value>(
      records.plan(), std::move(step), {{}, records.is_ordered()});
}

}  // namespace rankfold

// The steps that store records, and the actions. They do what their namesakes in rankfold/dataset/ do.
#pragma once

#include <cstdint>
#include <memory>

#include "binding/datasets/flow.h"
#include "rankfold/shuffle/join/join.h"

namespace rankfold::python {

// The first `count` records by key(record), or by themselves if `key` is None.
Flow sort_by(const Flow& records, const py::object& key, Direction direction, std::uint64_t count);
Flow sort_by_key(const Flow& pairs, Direction direction, std::uint64_t count);
Flow values_by_key(const Flow& pairs, Direction direction, std::uint64_t count);
// The same records, sorted if they have no order.
Flow in_order(const Flow& records);
Flow first(const Flow& records, std::uint64_t count);
Flow top_of_each_group(const Flow& triples, Direction direction, std::uint64_t count);
Flow group_by_key(const Flow& pairs);
Flow concat(const Flow& before, const Flow& after);

const char* name_of(JoinKind kind);
Flow join(const Flow& left, const Flow& right, JoinKind kind, JoinOrder order);

// The rest are collective.
Flow cache(const Flow& records);
py::list collect(const Flow& records);

template <class Take>
void for_each(const Flow& records, const char* label, Take take) {
  auto step = std::make_shared<Step>(records.context(), label);
  records.feed(*step, std::move(take));
  records.job().plan().run_now(std::move(step));
}

}  // namespace rankfold::python

// A join outside the plan, for a step that learns only as it runs how many joins it needs.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/join/join_matches.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// Adds this rank's records of one side. They get no positions.
using JoinSide = std::function<void(RecordStore&)>;

// Collective. Calls `right`, then `left`, and then `use` for this rank's matches, which come in no order.
// `left_bytes` is about the size of this rank's left side. Checkpoints save nothing of the join.
void join_now(Context& context, JoinKind kind, const JoinSide& left, std::uint64_t left_bytes,
              const JoinSide& right, const std::function<void(std::span<const Match>)>& use);

}  // namespace rankfold

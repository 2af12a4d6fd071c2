// Joins of two datasets of keys and values. The strategy is chosen from the sizes, and never changes the
// result. Put the smaller dataset on the right, where it can be broadcast.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rankfold/dataset/dataset.h"
#include "rankfold/shuffle/join/join.h"

namespace rankfold {
namespace detail {

template <JoinKind kKind, class Key, class Left, class Right>
struct Joined : Root<Match> {
  bool left_has_positions = false;
  bool right_has_positions = false;

  template <class Emit>
  void operator()(const Match& match, Emit& emit) const {
    Decoder key_bytes(match.left.key);
    Decoder left_bytes(match.left.value);
    Decoder right_bytes(match.right);
    const auto key = decode<Form::kKey, Key>(key_bytes);
    const auto left = [&] {
      if constexpr (kKind == JoinKind::kOuter) {
        if (match.left.value.data() == nullptr) return Left();
      }
      return RecordStore::decode_fields<Left>(left_bytes, left_has_positions);
    }();
    if constexpr (kKind == JoinKind::kInner) {
      emit(key, left, RecordStore::decode_fields<Right>(right_bytes, right_has_positions));
    } else if constexpr (kKind == JoinKind::kLeft || kKind == JoinKind::kOuter) {
      std::optional<Right> right;
      if (match.right.data() != nullptr)
        right.emplace(RecordStore::decode_fields<Right>(right_bytes, right_has_positions));
      emit(key, left, right);
    } else {
      emit(key, left);
    }
  }
};

template <JoinKind kKind, class... More, class LeftChain, class RightChain, class Key, class Left,
          class Right>
auto join_as(std::string label, const Pipeline<LeftChain, Key, Left>& left,
             const Pipeline<RightChain, Key, Right>& right, JoinOrder order) {
  if (order == JoinOrder::kByLeft && !left.is_ordered()) order = JoinOrder::kByKey;
  auto step = std::make_shared<JoinStep>(left.context(), std::move(label), kKind, order);
  right.feed(*step, [&store = step->right()](const Key& key, const Right& value) { store.add(key, value); });
  left.feed(*step, [&store = step->left()](const Key& key, const Left& value) { store.add(key, value); });
  return Pipeline<Joined<kKind, Key, Left, Right>, Key, Left, More...>(
      left.plan(), std::move(step), {{}, left.is_ordered(), right.is_ordered()});
}

template <class Chain, class Key, class... Rest>
auto distinct_keys(const Pipeline<Chain, Key, Rest...>& records) {
  return records.template then<Key>("", [](const Key& key, const Rest&..., auto& emit) { emit(key); })
      .distinct()
      .template then<Key, Nothing>("", [](const Key& key, auto& emit) { emit(key, {}); });
}

}  // namespace detail

// (key, left value, right value) for each pair of records with equal keys.
template <class LeftChain, class RightChain, class Key, class Left, class Right>
auto join(const Pipeline<LeftChain, Key, Left>& left, const Pipeline<RightChain, Key, Right>& right,
          JoinOrder order = JoinOrder::kAny) {
  return detail::join_as<JoinKind::kInner, Right>("join", left, right, order);
}

// Likewise, but the right value is optional, and empty for a left record without a match.
template <class LeftChain, class RightChain, class Key, class Left, class Right>
auto left_join(const Pipeline<LeftChain, Key, Left>& left, const Pipeline<RightChain, Key, Right>& right,
               JoinOrder order = JoinOrder::kAny) {
  return detail::join_as<JoinKind::kLeft, std::optional<Right>>("left_join", left, right, order);
}

// Likewise, but both values are optional, and a right record without a match has no left one.
template <class LeftChain, class RightChain, class Key, class Left, class Right>
auto outer_join(const Pipeline<LeftChain, Key, Left>& left, const Pipeline<RightChain, Key, Right>& right,
                JoinOrder order = JoinOrder::kAny) {
  // This also gives every left record a value of at least one byte, on which the shuffle relies.
  const auto present = left.template then<Key, std::optional<Left>>(
      "", [](const Key& key, const Left& value, auto& emit) { emit(key, value); });
  return detail::join_as<JoinKind::kOuter, std::optional<Right>>("outer_join", present, right, order);
}

// The left records whose key is the first field of some right record.
template <class LeftChain, class RightChain, class Key, class Left, class... Rest>
auto semi_join(const Pipeline<LeftChain, Key, Left>& left, const Pipeline<RightChain, Key, Rest...>& right,
               JoinOrder order = JoinOrder::kAny) {
  return detail::join_as<JoinKind::kSemi>("semi_join", left, detail::distinct_keys(right), order);
}

// The other left records.
template <class LeftChain, class RightChain, class Key, class Left, class... Rest>
auto anti_join(const Pipeline<LeftChain, Key, Left>& left, const Pipeline<RightChain, Key, Rest...>& right,
               JoinOrder order = JoinOrder::kAny) {
  return detail::join_as<JoinKind::kAnti>("anti_join", left, detail::distinct_keys(right), order);
}

}  // namespace rankfold

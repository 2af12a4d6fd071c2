// Where the key of a row comes from.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

#include "rankfold/table/keys/row_key.h"

namespace rankfold {

// Keys that are cells of the row are made a batch at a time, and so faster than by a function.
struct KeySource {
  // One cell, as it is.
  static KeySource cell(std::size_t position) { return {position, 1}; }

  KeySource(const RowKey& key) : cells(key.columns().size()) {  // NOLINT(google-explicit-constructor)
    if (!key.is_plain()) function = key;
  }
  // key(row) is text. It may throw BadRecord, and may be called more than once for a row.
  template <std::invocable<const Row&> Key>
  KeySource(Key key)  // NOLINT(google-explicit-constructor)
      : function([key = std::move(key), kept = std::decay_t<std::invoke_result_t<Key&, const Row&>>()](
                     const Row& row) mutable { return std::string_view(kept = key(row)); }) {}

  // Unless there is a function, the key is what a RowKey makes of these cells.
  std::size_t first = 0;
  std::size_t cells = 0;
  std::function<std::string_view(const Row&)> function;

 private:
  KeySource(std::size_t position, std::size_t count) : first(position), cells(count) {}
};

}  // namespace rankfold

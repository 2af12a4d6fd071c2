// Finds the rows whose key an earlier row has.
//
// The first look keeps a fingerprint of each key: a short key itself, or the hash of a long one. A row whose
// fingerprint is unique is settled by that, and so is every row with a short key. Only the other rows are
// read again and compared by their keys' bytes, so a collision of hashes costs time and changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rankfold/api/numbered.h"
#include "rankfold/jobs/dedup/empty_keys.h"

namespace rankfold {

// Which cells of a row that is looked at make its key.
struct KeyCells {
  std::size_t first = 0;
  std::size_t count = 0;
};

// The first row of each key. Both functions show every row to `empty`.
NumberSet first_of_each_key(NumberedTable& rows, KeyCells key, const EmptyKeys& empty);
// For each other row, its number and that of the first with its key.
Dataset<std::uint64_t, std::uint64_t> repeats_of_keys(NumberedTable& rows, KeyCells key,
                                                      const EmptyKeys& empty);

}  // namespace rankfold

// Links the texts whose signatures are alike. docs/near-duplicates.md explains the steps.
#pragma once

#include <cstdint>
#include <string_view>

#include "rankfold/dataset/dataset.h"

namespace rankfold::detail {

// Takes ids with the signatures that a TextSigner has made for this `similarity`. Gives pairs of ids, enough
// to connect each group. They depend on the order of the ids, and not on their values.
Dataset<std::uint64_t, std::uint64_t> link_similar(const Dataset<std::uint64_t, std::string_view>& signatures,
                                                   double similarity);

}  // namespace rankfold::detail

// Sorts plain integers as fast as their number allows.
#pragma once

#include <cstdint>
#include <span>

namespace rankfold {

void sort_integers(std::span<std::uint64_t> integers);

}  // namespace rankfold

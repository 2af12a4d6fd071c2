// HyperLogLog sketches in the binary format of Apache DataSketches (serial version 1, family 7).
#pragma once

#include <string>
#include <string_view>

#include "rankfold/sketch/hyperloglog.h"

namespace rankfold {

// No sketch of theirs is larger: 2^21 registers and their exceptions.
inline constexpr std::size_t kMaxDataSketchesBytes = std::size_t{8} << 20;

// A compact HLL_8 sketch with the out-of-order flag, which tells their library to estimate from the
// registers, because there is no history of insertions.
std::string to_datasketches(const HyperLogLog& sketch);

// Reads HLL_4, HLL_6 and HLL_8, compact or updatable, in any mode. Throws an Error that gives the cause
// alone.
HyperLogLog from_datasketches(std::string_view bytes);

}  // namespace rankfold

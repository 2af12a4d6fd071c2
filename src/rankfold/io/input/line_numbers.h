// Line numbers in plain files. They are needed only for messages, and so are counted only then.
#pragma once

#include <cstdint>

#include "rankfold/base/error.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// Collective, and each rank reads an equal share. The line ends from `begin` up to a place.
std::uint64_t count_line_ends(World& world, const FilePlace& end, std::uint64_t begin = 0);

// Collective. `error`, which all ranks have, with the line of its place in its message.
Error with_line_number(MPI_Comm communicator, const Error& error);

}  // namespace rankfold

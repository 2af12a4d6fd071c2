// The code that a checkpoint belongs to: a user's program, and the files that shell commands name.
//
// Code is described as text, with a line for each piece: a hash, a space, and the name that messages use.
// The system's own programs and libraries are left out, so that an update of the machine loses no checkpoint.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/runtime/checkpoint/command_files.h"

namespace rankfold {

// These two are collective, and describe what the root sees.
// The executable, whatever else calls rankfold, and the libraries that these are linked to.
std::string describe_program(World& world);
std::string describe_files(World& world, const std::vector<NamedFiles>& named);

// The name of a piece that is not the same in both descriptions, or nothing.
std::optional<std::string> find_changed_code(const std::string& then, const std::string& now);

}  // namespace rankfold

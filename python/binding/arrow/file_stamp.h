// Tells whether files have changed, without the other ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankfold::python {

// A hash of the paths, sizes and times of the regular files that these files, folders and globs now hold.
std::uint64_t stamp_of_files(const std::vector<std::string>& names);

}  // namespace rankfold::python

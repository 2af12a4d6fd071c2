// Finds the files that a shell command names, without running any of it. docs/pipe.md has the rules.
#pragma once

#include <string>
#include <vector>

namespace rankfold {

// A word of a command, and the readable, regular files that it may stand for.
struct NamedFiles {
  std::string word;
  std::vector<std::string> paths;
};

// Leaves out the files that the command plainly writes, and the system's.
std::vector<NamedFiles> files_named_by(const std::string& command);

// Whether `path` leads into one of the folders in which the system keeps its programs and libraries.
bool is_system_file(const std::string& path);

}  // namespace rankfold

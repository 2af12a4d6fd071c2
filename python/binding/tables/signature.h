// The docstring and the type stub of a function whose keywords come from a declaration.
#pragma once

#include <string>
#include <vector>

#include "rankfold/cli/command_line.h"

namespace rankfold::python {

struct Signature {
  struct Parameter {
    std::string name;
    std::string type;
    std::string help;
    bool is_optional = false;
  };

  std::string name;
  bool is_method = false;
  std::string summary{};
  std::vector<Parameter> parameters{};  // They come before the options.
  std::vector<OptionInfo> options{};
  std::string result = "Table";

  // Of the arguments that may be given by position, after self.
  std::vector<std::string> positional_names() const;
  // It starts with the lines from which inspect.signature() reads.
  std::string docstring() const;
  std::string stub() const;
};

}  // namespace rankfold::python

// Lists the links between the Markdown and HTML pages of a folder.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct LinksOptions {
  static constexpr const char* kInputs = "A folder of pages";

  static void declare(Arguments& /*add*/) {}
};

Table links(Job& job, const std::vector<std::string>& inputs, const LinksOptions& options = {});

}  // namespace rankfold

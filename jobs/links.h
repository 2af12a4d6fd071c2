// Lists the links between the Markdown and HTML pages of a folder, or between the articles of MediaWiki
// dumps. The result's columns are source and target.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct LinksOptions {
  static constexpr const char* kInputs = "A folder of Markdown and HTML pages, or MediaWiki dumps";

  TableOptions reading{};  // Its tests choose among the articles of a dump.

  void declare(Arguments& add);
};

Table links(Job& job, const std::vector<std::string>& inputs, const LinksOptions& options = {});
// For a table of all the columns of dumps.
Table links(const Table& dump);

}  // namespace rankfold

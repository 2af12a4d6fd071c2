#include "rankfold/jobs/links.h"

#include "rankfold/api/graph.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {

Table links(Job& job, const std::vector<std::string>& inputs, const LinksOptions& /*options*/) {
  using Path = std::string_view;
  const auto pairs =
      crawl(job, inputs).flat_map<Path, Path>([](Path page, const std::vector<Path>& targets, auto& emit) {
        for (const Path target : targets) emit(page, target);
      });
  return to_table(job, pairs, {"source", "target"});
}

const Registered<OnFiles<LinksOptions, links>> kLinks(
    "links", "List the links between a folder's Markdown and HTML pages", "docs/ -o links.tsv");

}  // namespace rankfold

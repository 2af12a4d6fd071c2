// Lists the links between the Markdown and HTML pages of a folder.
#include "rankfold/api/graph.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Path = std::string_view;

struct Links {
  static void declare(Arguments& add) { add.inputs("A folder of pages"); }

  static void run(Job& job) {
    crawl(job, job.inputs())
        .flat_map<Path, Path>([](Path page, const std::vector<Path>& targets, auto& emit) {
          for (const Path target : targets) emit(page, target);
        })
        .write({"source", "target"});
  }
};

const Registered<Links> kLinks("links", "List the links between a folder's Markdown and HTML pages",
                               "docs/ -o links.tsv");

}  // namespace
}  // namespace rankfold

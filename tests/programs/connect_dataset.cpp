// Finds the components of a dataset of links, which are the first two columns of a table.
#include <string>
#include <utility>

#include "rankfold/api/graph.h"
#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"

using namespace rankfold;

int main(int argc, char** argv) {
  return run(argc, argv, [](Job& job) {
    const auto links = read_table(job, job.inputs(), {"source", "target"}).map([](const Row& row) {
      return std::pair<std::uint64_t, std::uint64_t>(std::stoull(std::string(row[0])),
                                                     std::stoull(std::string(row[1])));
    });
    least_of_components(links).write({"vertex", "least"});
  });
}

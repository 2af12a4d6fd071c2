// Finds the components of links that the job computes from the columns source and target of a table.
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/jobs/components.h"
#include "rankfold/jobs/count.h"
#include "rankfold/rankfold.h"

namespace {

using namespace rankfold;

struct Connect {
  enum class Links : std::uint8_t { kNumbers, kTexts, kTable };

  Links links = Links::kNumbers;

  void declare(Arguments& add) {
    add.inputs();
    add.choice("--links", links,
               {{"numbers", Links::kNumbers}, {"texts", Links::kTexts}, {"table", Links::kTable}},
               "What the links are");
  }

  void run(Job& job) const {
    const Table rows = read_table(job, job.inputs(), {"source", "target"});
    if (links == Links::kNumbers) {
      const auto number = [](std::string_view id) -> std::uint64_t { return std::stoull(std::string(id)); };
      least_of_components(rows.map([=](const Row& row) {
        return std::pair(number(row[0]), number(row[1]));
      })).write({"vertex", "least"});
    } else if (links == Links::kTexts) {
      components(rows.map([](const Row& row) {
        return std::pair(row[0], row[1]);
      })).write({"page", "component"});
    } else {
      const Table found = components(count(rows, {.key = {"source", "target"}}));
      job.note("counted " + std::to_string(found.count()));
      found.write();
    }
  }
};

}  // namespace

int main(int argc, char** argv) { return run<Connect>(argc, argv, "Finds components"); }

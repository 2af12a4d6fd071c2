// Uses numbered records as a user's job would. It writes a file for each case.
#include "rankfold/api/numbered.h"
#include "rankfold/jobs/dedup.h"
#include "rankfold/jobs/sort.h"
#include "rankfold/rankfold.h"

namespace {

using namespace rankfold;  // NOLINT(*-using-namespace)
using Number = std::uint64_t;

void numbered_cases(Job& job) {
  const auto lines = numbered(job.read_lines(job.inputs()).map([](std::string_view line) { return line; }));
  const NumberSet squares(job.range(lines.count()).map([](Number n) { return n * n; }).filter([&](Number n) {
    return n < lines.count();
  }),
                          lines.count());
  lines.records(only(squares)).write("squares.tsv", {"number", "line"});
  lines.records(all_but(squares.with(job.range(10)))).write("others.tsv", {"number", "line"});

  const auto lengths = job.read_lines(job.inputs()).map([](std::string_view line) { return line.size(); });
  numbered(lengths.distinct())
      .records(only_if([](Number n) { return n % 2 == 1; }))
      .write("lengths.tsv", {"number", "length"});

  const Table sorted = sort(open_table(job, job.inputs()), {.key = {"n:n:desc"}});
  dedup(dedup(sorted, {.key = {"a"}}), {.key = {"b"}, .groups = "groups.tsv", .id = "n"})
      .write("chained.csv");
}

}  // namespace

int main(int argc, char** argv) { return rankfold::run(argc, argv, numbered_cases); }

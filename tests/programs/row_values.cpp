// Reads cells by name, as integers and as times. COLUMN in the environment names the integers.
#include <cstdlib>

#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"

int main(int argc, char** argv) {
  const char* const named = std::getenv("COLUMN");  // NOLINT(concurrency-mt-unsafe): there is one thread.
  const std::string column = named != nullptr ? named : "n";
  return rankfold::run(argc, argv, [&](rankfold::Job& job) {
    open_table(job, job.inputs())
        .map([&](const rankfold::Row& row) {
          const std::optional<rankfold::Row::Time> time = row.time("when");
          const std::optional<std::int64_t> integer = row.integer(column);
          return std::tuple(row["user"], integer ? std::to_string(*integer) : "-",
                            time ? std::to_string(time->time_since_epoch().count()) : "-");
        })
        .write({"user", "n", "microseconds"});
  });
}

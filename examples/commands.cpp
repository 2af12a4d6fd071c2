// The cities whose contributors make the most large edits, from the built-in commands alone.
#include <rankfold/jobs/count.h>
#include <rankfold/jobs/join.h>
#include <rankfold/rankfold.h>

int main(int argc, char** argv) {
  return rankfold::run(argc, argv, [](rankfold::Job& job) {
    const auto large = open_table(job, {job.inputs().at(0)}).where({"bytes > 300"});
    const auto users = open_table(job, {job.inputs().at(1)});
    const auto edits = join(large, users, {.on = {"contributor"}});
    count(edits, {.key = {"city"}, .sum = {"bytes"}, .top = 2}).write();
  });
}

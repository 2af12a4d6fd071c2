// Chains of commands with no file in between, for tests/api/test_chains.py. Its inputs are edits, users,
// days.
#include <rankfold/jobs/count.h>
#include <rankfold/jobs/distinct.h>
#include <rankfold/jobs/join.h>
#include <rankfold/jobs/select.h>
#include <rankfold/jobs/sort.h>
#include <rankfold/jobs/top.h>
#include <rankfold/jobs/wordcount.h>
#include <rankfold/rankfold.h>

namespace rankfold {
namespace {

void write_chains(Job& job) {
  const Table edits = open_table(job, {job.inputs().at(0)});
  const Table users = open_table(job, {job.inputs().at(1)});
  const Table counts = count(edits.where({"bytes > 10"}), {.key = {"user"}, .sum = {"bytes"}});
  const Table joined = join(counts, users, {.on = {"user"}, .how = JoinOptions::How::kLeft});
  joined.write("joined.jsonl");
  sort(joined.where({"count >= 3"}), {.key = {"city", "sum_bytes:n:desc"}, .columns = {"user", "sum_bytes"}})
      .write("sorted.csv");
  count(joined, {.key = {"city"}, .max = {"sum_bytes"}}).write("cities.tsv");
  distinct(select(joined, {.columns = {"city", "count"}}), {.key = "count", .by = "city"})
      .write("distinct.tsv");
  top(join(edits, users, {.on = {"user"}}), {.key = {"city"}, .n = 3}).write("top.tsv");
  wordcount(sort(edits, {.key = {"bytes:n"}}), {.top = 5, .column = "note"}).write("words.tsv");

  // Each step sees the table as those before it leave it, on files and on computed tables.
  const Table shifted =
      edits.filter("bytes > 10").let("bytes=bytes - 100").select({"user", "bytes"}).let("one=1");
  count(shifted, {.key = {"user"}, .sum = {"bytes", "one"}})
      .let({"size=sum_bytes + 100 * count", "count=sum_one * 2"})
      .filter({"count >= 6", "user like 'u%'"})
      .select({"user", "count", "size"})
      .write("computed.tsv");

  // How a file spells its times and missing cells holds along a chain.
  const Table days = open_table(job, {job.inputs().at(2)}, {.na = {"?"}, .time_format = "%d/%m/%Y"});
  const Table passed = select(sort(join(days, days, {.on = {"day"}}), {.key = {"land"}}), {.limit = 9});
  count(passed, {.key = {"day", "land"}})
      .filter("land is not null")
      .select({"land", "month(day)"})
      .write("days.tsv");

  // A table's rows go on as a typed dataset, and that becomes a table again.
  const auto doubled = counts.select({"user", "count"}).map([](const Row& row) {
    return std::pair(row[0], 2 * std::stoll(std::string(row[1])));
  });
  sort(to_table(job, doubled, {"user", "twice"}), {.key = {"user"}}).write("doubled.tsv");
}

}  // namespace
}  // namespace rankfold

int main(int argc, char** argv) { return rankfold::run(argc, argv, rankfold::write_chains); }

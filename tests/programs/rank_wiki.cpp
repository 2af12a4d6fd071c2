// Ranks a dump through each function that takes one, and writes a file for each.
#include "rankfold/jobs/links.h"
#include "rankfold/jobs/pagerank.h"
#include "rankfold/rankfold.h"

using namespace rankfold;

int main(int argc, char** argv) {
  return run(argc, argv, [](Job& job) {
    const Table dump = open_table(job, job.inputs());
    pagerank(job, job.inputs()).sort_by(value_descending).write("files.tsv", {"page", "rank"});
    pagerank(dump).write("table.tsv");
    pagerank(dump.where({"bytes > 200"})).write("long.tsv");
    pagerank(open_table(job, job.inputs(), {.where = {"bytes > 100"}}).let("n=bytes * 2").filter("n > 400"))
        .write("computed.tsv");
    const Table list = links(dump);
    list.write("links.tsv");
    pagerank(list).write("listed.tsv");
  });
}

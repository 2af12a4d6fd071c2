// Ranks a dump through each function that takes one, and writes a file for each. Given two dumps, it tries a
// table that must be refused.
#include "rankfold/jobs/links.h"
#include "rankfold/jobs/pagerank.h"
#include "rankfold/rankfold.h"

using namespace rankfold;

int main(int argc, char** argv) {
  return run(argc, argv, [](Job& job) {
    const Table dump = open_table(job, job.inputs());
    if (job.inputs().size() > 1) return pagerank(dump.filter("bytes > 9").let("bytes=bytes * 2")).write();
    pagerank(job, job.inputs()).sort_by(value_descending).write("files.tsv", {"page", "rank"});
    pagerank(dump).write("table.tsv");
    pagerank(dump.where({"bytes > 200"})).write("long.tsv");
    pagerank(dump.let("n=bytes * 2").filter("n > 400")).write("computed.tsv");
    pagerank(dump.where({"bytes > 100"}).let("n=bytes * 2").filter("n > 400")).write("chained.tsv");
    const Table list = links(dump);
    list.write("links.tsv");
    pagerank(list).write("listed.tsv");
  });
}

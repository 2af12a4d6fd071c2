// Ranks a Table: that of a file, some of its rows, or one that another command has made of it.
#include "rankfold/jobs/count.h"
#include "rankfold/jobs/pagerank.h"
#include "rankfold/rankfold.h"

int main(int argc, char** argv) {
  return rankfold::run(argc, argv, [](rankfold::Job& job) {
    const std::string& way = job.inputs().at(0);
    const rankfold::Table links = open_table(job, {job.inputs().at(1)});
    if (way == "counted") {
      pagerank(count(links, {.key = {"source", "target"}}), {.edges = {.weight = "count"}}).write();
    } else if (way == "columns") {
      pagerank(links.select({"source", "target", "weight"})).write();
    } else {
      pagerank(way == "whole" ? links : links.where({way})).write();
    }
  });
}

// Prints the report of made-up measurements, as `made_up_report html` or `made_up_report json`. They come on
// standard input, in the form that tests/support/reports.py writes.
#include <iostream>
#include <string>
#include <string_view>

#include "rankfold/runtime/report/report.h"

namespace {

std::string next_line() {
  std::string line;
  std::getline(std::cin >> std::ws, line);
  return line;
}

}  // namespace

int main(int argc, char** argv) {
  rankfold::Report report;
  std::size_t ranks = 0;
  std::size_t stages = 0;
  report.job = next_line();
  std::cin >> report.seconds >> report.memory_budget >> report.most_aside >> ranks >> stages;
  while (report.hosts.size() < ranks) report.hosts.push_back(next_line());
  report.scratch.resize(ranks, "/tmp");
  report.stages.resize(stages);
  for (rankfold::StageReport& stage : report.stages) {
    stage.label = next_line();
    stage.ranks.resize(ranks);
    for (rankfold::StageRecord& rank : stage.ranks) {
      rankfold::Traffic& traffic = rank.traffic;
      std::cin >> rank.start >> rank.end >> traffic.seconds_waiting >> traffic.seconds_blocked >>
          rank.cpu_seconds >> rank.items >> traffic.bytes_sent >> traffic.bytes_received >>
          traffic.network_bytes >> rank.bytes_spilled >> rank.peak_memory;
    }
  }
  if (!std::cin || argc != 2) return 2;
  std::cout << (std::string_view(argv[1]) == "json" ? to_json(report) : to_html(report));
}

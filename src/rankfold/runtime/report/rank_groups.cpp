#include "rankfold/runtime/report/rank_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>

#include "rankfold/base/units.h"

namespace rankfold {
namespace {

constexpr std::size_t kMostRankRows = 32;

RankGroup lone_rank(const Report& report, std::size_t rank) {
  return {fmt::format("rank {} on {}", rank, report.hosts[rank]), {rank}};
}

void add_hosts(const Report& report, const std::vector<std::size_t>& ranks, std::vector<RankGroup>& rows) {
  std::vector<RankGroup> hosts;
  for (const std::size_t rank : ranks) {
    const auto known = std::ranges::find(hosts, report.hosts[rank], &RankGroup::name);
    (known != hosts.end() ? *known : hosts.emplace_back(RankGroup{report.hosts[rank], {}}))
        .ranks.push_back(rank);
  }
  for (RankGroup& host : hosts)
    rows.push_back({format_count(host.ranks.size(), "rank") + " on " + host.name, std::move(host.ranks)});
}

// The groups are small at both ends, where ranks differ the most.
void add_quantiles(const Report& report, const std::vector<std::size_t>& ranks,
                   std::vector<RankGroup>& rows) {
  constexpr std::array<std::size_t, 10> kEnds{1, 3, 10, 25, 50, 75, 90, 97, 99, 100};
  auto from = ranks.begin();
  for (const std::size_t hundredths : kEnds) {
    const auto to = ranks.begin() + static_cast<std::ptrdiff_t>(ranks.size() * hundredths / 100);
    if (from == to) continue;
    const std::vector<std::size_t> some(std::exchange(from, to), to);
    std::set<std::string> hosts;
    for (const std::size_t rank : some) hosts.insert(report.hosts[rank]);
    const std::string where = hosts.size() == 1 ? *hosts.begin() : format_count(hosts.size(), "host");
    rows.push_back(some.size() == 1 ? lone_rank(report, some.front())
                                    : RankGroup{format_count(some.size(), "rank") + " on " + where, some});
  }
}

}  // namespace

RankGroups group_ranks(const Report& report, const std::vector<double>& work,
                       std::vector<std::size_t> apart) {
  std::vector<std::size_t> rest(report.hosts.size());
  std::iota(rest.begin(), rest.end(), 0);
  if (rest.size() <= kMostRankRows) apart = rest;
  RankGroups groups;
  for (const std::size_t rank : apart) {
    if (std::erase(rest, rank) > 0) groups.rows.push_back(lone_rank(report, rank));
  }
  if (rest.empty()) return groups;

  const std::size_t hosts = std::set(report.hosts.begin(), report.hosts.end()).size();
  if (hosts > 1 && hosts <= kMostRankRows) {
    add_hosts(report, rest, groups.rows);
    groups.note = "Ranks are grouped by host.";
  } else {
    std::ranges::stable_sort(rest, std::greater{}, [&](std::size_t rank) { return work[rank]; });
    add_quantiles(report, rest, groups.rows);
    groups.note = "Ranks are grouped by how long they worked, the longest first.";
  }
  groups.note += " A group shows the mean of its ranks. The JSON report has every rank.";
  return groups;
}

}  // namespace rankfold

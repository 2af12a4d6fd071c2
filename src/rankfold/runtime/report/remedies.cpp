#include "rankfold/runtime/report/remedies.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "rankfold/base/bytes.h"
#include "rankfold/base/units.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

double quotient(double part, double whole) { return part / std::max(1e-9, whole); }

std::string format_rate(double bytes, double seconds) {
  return format_bytes(static_cast<std::uint64_t>(quotient(bytes, seconds))) + "/s";
}

// A rank that spills has filled its budget. Its peak shows if it overdrew that by much, as for a large split.
std::uint64_t most_held(const Report& report) {
  constexpr std::uint64_t kUsualOverdraft = 8 * kMiB;
  constexpr std::uint64_t kProgram = kBeyondBudget / 2;
  const std::uint64_t peak = total_of(report.stages.back().ranks).peak_memory;
  return std::max(report.memory_budget + kUsualOverdraft, peak - std::min(peak, kProgram));
}

class StageExplainer {
 public:
  StageExplainer(const Report& report, const StageReport& measured, StageDiagnosis& stage)
      : report_(report),
        measured_(measured),
        stage_(stage),
        ranks_(measured.ranks),
        rank_(stage.hold_up.rank),
        host_(report.hosts[rank_]),
        mean_work_(mean_of(ranks_, seconds_working)) {}

  void explain() {
    switch (stage_.bottleneck) {
      case Bottleneck::kSkew:
        return skew();
      case Bottleneck::kSlowRank:
        return slow_rank();
      case Bottleneck::kNetwork:
        return network();
      case Bottleneck::kSpilling:
        return spilling();
      case Bottleneck::kOffCore:
        return off_core();
      case Bottleneck::kCompute:
        return compute();
    }
  }

 private:
  double percent_of_stage(double seconds) const { return 100 * quotient(seconds, stage_.seconds()); }

  // The other ranks on the host of the one that held the stage up.
  std::vector<StageRecord> neighbours() const {
    std::vector<StageRecord> found;
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      if (rank != rank_ && report_.hosts[rank] == host_) found.push_back(ranks_[rank]);
    }
    return found;
  }

  void skew() {
    const double mean = mean_of(ranks_, &StageRecord::items);
    const auto own = static_cast<double>(ranks_[rank_].items);
    stage_.explanation = fmt::format("Rank {} had {}, which is {:.2f} times the mean.", rank_,
                                     format_count(ranks_[rank_].items, "record"), own / mean);
    const std::string parts = format_count(static_cast<std::uint64_t>(std::ceil(own / mean)), "part");
    const bool reads_files = measured_.label.starts_with("read ");
    stage_.remedy = {
        reads_files
            ? fmt::format(
                  "Cut the largest input into {} or more if it is compressed or a pipe. Otherwise pass "
                  "a smaller --split-size.",
                  parts)
            : fmt::format("Look for a very common key with rankfold top. Filter it out, or add a field that "
                          "divides it into {} or more.",
                          parts),
        stage_.hold_up.seconds};
  }

  void slow_rank() {
    stage_.explanation =
        fmt::format("Rank {} on {} worked {:.2f} times as long as the mean, without many more records.",
                    rank_, host_, quotient(seconds_working(ranks_[rank_]), mean_work_));
    const std::vector<StageRecord> others = neighbours();
    const bool host_is_slow =
        !others.empty() && mean_of(others, seconds_working) > mean_work_ + (stage_.hold_up.seconds / 2);
    stage_.remedy = {
        host_is_slow
            ? fmt::format("Leave the host {} out of the job, since its {} were slow together.", host_,
                          format_count(others.size() + 1, "rank"))
            : fmt::format("Give rank {} a core of its own, and look for other work on {} that competes "
                          "with it. If the same rank is slow in every run, its records cost more, as "
                          "those of a very common key do.",
                          rank_, host_),
        stage_.hold_up.seconds};
  }

  // Fewer hosts are no remedy: each of their links would carry more.
  void network() {
    const Traffic& traffic = stage_.total.traffic;
    const double blocked = traffic.seconds_blocked / static_cast<double>(ranks_.size());
    const double each = static_cast<double>(traffic.network_bytes) /
                        static_cast<double>(std::set(report_.hosts.begin(), report_.hosts.end()).size());
    stage_.explanation = fmt::format(
        "Ranks waited {:.0f}% of the time for {} to cross between hosts, at {} a host.",
        percent_of_stage(blocked), format_bytes(traffic.network_bytes), format_rate(each, stage_.seconds()));
    stage_.remedy = {
        fmt::format("Send {:.0f}% less by dropping rows or columns earlier, or use a network that "
                    "carries {} a host.",
                    percent_of_stage(blocked), format_rate(each, stage_.seconds() - blocked)),
        blocked};
  }

  void spilling() {
    stage_.explanation = format_bytes(stage_.total.bytes_spilled) + " went to scratch.";
    stage_.remedy = remedy_for_spilling(report_);
  }

  void off_core() {
    const double off = seconds_off_core(ranks_[rank_]);
    stage_.explanation = fmt::format(
        "The rank that worked longest was off its core for {:.0f}% of the time: it waited for a disk, or for "
        "other "
        "processes.",
        percent_of_stage(off));
    stage_.remedy = {
        fmt::format("See that {} has {} free for this job, one for each rank. If it has, move the "
                    "files to a faster disk.",
                    host_, format_count(neighbours().size() + 1, "core")),
        off};
  }

  void compute() {
    stage_.explanation = fmt::format("Ranks worked {:.0f}% of the time.", percent_of_stage(mean_work_));
    if (ranks_.size() > 1 && mean_work_ < kNotableShare * stage_.seconds()) {
      stage_.remedy = {fmt::format("Run on {}, half as many, since they mostly wait for one another.",
                                   format_count(ranks_.size() / 2, "rank")),
                       std::nullopt};
    } else {
      stage_.remedy = {fmt::format("Run on {}, twice as many, each with a core of its own.",
                                   format_count(2 * ranks_.size(), "rank")),
                       mean_work_ / 2};
    }
  }

  const Report& report_;
  const StageReport& measured_;
  StageDiagnosis& stage_;
  const std::vector<StageRecord>& ranks_;
  std::size_t rank_;
  const std::string& host_;
  double mean_work_;
};

}  // namespace

void explain_stage(const Report& report, const StageReport& measured, StageDiagnosis& stage) {
  StageExplainer(report, measured, stage).explain();
}

// Buffers and tables grow with the budget, so the records get only a part of it. A combiner table takes up to
// half, but no more than 256 MiB, and all else a third.
std::uint64_t memory_to_end_spilling(const Report& report) {
  const std::uint64_t records = most_held(report) + report.most_aside;
  const std::uint64_t mebibytes =
      divide_up((records + std::min<std::uint64_t>(records / 2, 256 * kMiB)) * 3 / 2, kMiB);
  // Rounded up to a number that is easy to type.
  const std::uint64_t step =
      mebibytes > 8192 ? 1024 : std::max<std::uint64_t>(1, std::bit_floor(mebibytes) / 8);
  return divide_up(mebibytes, step) * step * kMiB;
}

Remedy remedy_for_spilling(const Report& report) {
  const std::uint64_t budget = memory_to_end_spilling(report);
  const std::string size =
      budget % kGiB == 0 ? fmt::format("{}G", budget / kGiB) : fmt::format("{}M", budget / kMiB);
  return {fmt::format("Pass --memory {} to end the spilling, or keep the budget and run on about {}.", size,
                      format_count(divide_up(budget * report.hosts.size(), report.memory_budget), "rank")),
          std::nullopt};
}

Remedy remedy_outside_stages(double seconds) {
  return {
      "Use fewer, larger input files, save checkpoints less often, or do less between the steps of your own "
      "job.",
      seconds};
}

}  // namespace rankfold

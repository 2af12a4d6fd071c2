// The conclusions of a report: where the time went, which rank held the job up, and what to change.
//
// A stage is held up by the rank that works longest in it, for as long as that rank works beyond the mean.
// The job is held up by the rank for which those delays add up to the most.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/runtime/report/report.h"
#include "rankfold/runtime/report/stage_sums.h"

namespace rankfold {

// A cause is named when it accounts for this much of a stage's time.
inline constexpr double kNotableShare = 0.25;
// A delay or a remedy is worth a reader's attention when it concerns this much of the job's time.
inline constexpr double kWorthwhileShare = 0.1;

enum class Bottleneck : std::uint8_t { kSkew, kSlowRank, kNetwork, kSpilling, kOffCore, kCompute };

// As the JSON and the page give it.
const char* name_of(Bottleneck bottleneck);

struct HoldUp {
  std::size_t rank = 0;
  double seconds = 0;
};

struct Remedy {
  std::string change;
  std::optional<double> seconds_saved;  // At most. Empty if the measurements do not tell.
};

struct StageDiagnosis {
  StageRecord total;
  HoldUp hold_up;
  Bottleneck bottleneck = Bottleneck::kCompute;
  std::string explanation;
  Remedy remedy;

  double seconds() const { return seconds_of(total); }
};

// One remedy, for all the stages that call for it.
struct Advice {
  std::vector<std::size_t> stages;  // Empty for the time outside the stages.
  Remedy remedy;
  double seconds = 0;  // Of those stages.
};

struct Diagnosis {
  std::vector<StageDiagnosis> stages;
  std::optional<std::size_t> longest_stage;
  double seconds_outside_stages = 0;
  std::optional<HoldUp> hold_up;  // Empty with one rank, or without stages.
  std::optional<std::uint64_t> memory_to_end_spilling;
  std::vector<Advice> advice;  // What concerns the most time comes first.
};

Diagnosis diagnose(const Report& report);

}  // namespace rankfold

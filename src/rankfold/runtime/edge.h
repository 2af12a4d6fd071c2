// How items get from one step to another. The narrow functions between the two are fused into one Feeder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace rankfold {

class Step;

// Runs the job's functions on a batch of items, and puts the results into a step.
class Feeder {
 public:
  virtual ~Feeder() = default;
  // The type of the items is agreed between the feeder and the step that they come from.
  virtual void consume(const void* items, std::size_t count) = 0;
  virtual void end_segment() = 0;
};

struct Edge {
  std::shared_ptr<Step> from;
  std::unique_ptr<Feeder> feeder;
  std::string label;  // The narrow functions, as "map, filter".
  bool is_fed = false;
  std::optional<std::uint64_t> journal_number = std::nullopt;  // Set if checkpoints save what passes here.
  bool is_needless = false;  // Set if a checkpoint holds what the step would make of it.
};

inline std::string joined_labels(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ", " + second;
}

}  // namespace rankfold

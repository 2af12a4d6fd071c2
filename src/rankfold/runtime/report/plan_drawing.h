// The steps of a job as a graph, kept after the steps themselves are gone.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/runtime/step.h"

namespace rankfold {

class PlanDrawing {
 public:
  struct Arrow {
    std::size_t from;
    std::size_t to;
    std::string label;
  };

  // Adds `step` and all that it depends on, and returns its number.
  std::size_t add(const std::shared_ptr<Step>& step);

  // A step comes after those that it reads.
  const std::vector<std::string>& labels() const { return labels_; }
  const std::vector<Arrow>& arrows() const { return arrows_; }
  std::string to_dot(const std::string& title) const;

 private:
  std::map<std::weak_ptr<Step>, std::size_t, std::owner_less<>> numbers_;
  std::vector<std::string> labels_;
  std::vector<Arrow> arrows_;
};

}  // namespace rankfold

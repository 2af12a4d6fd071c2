// What a script has described but not yet computed: the objects behind Table and Dataset.
//
// Describing is no collective, and touches no file. An action builds the description in the script's job.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace rankfold {
class Job;
}

namespace rankfold::python {

namespace py = pybind11;

// One call of a script. Ranks compare these, and so do checkpoints.
struct Description {
  std::string call;  // With the arguments that are the same on every rank, as in "count(key='user')".
  std::vector<std::shared_ptr<const Description>> inputs{};
  std::vector<py::object> functions{};  // The user's.
};

template <class T>
class Lazy {
 public:
  Lazy(Description description, std::function<T(Job&)> build)
      : description_(std::make_shared<const Description>(std::move(description))),
        build_(std::make_shared<const std::function<T(Job&)>>(std::move(build))) {}

  const std::shared_ptr<const Description>& description() const { return description_; }
  // Collective, and only within run_action(). The result must not outlive that action.
  T build(Job& job) const { return (*build_)(job); }

 private:
  std::shared_ptr<const Description> description_;
  std::shared_ptr<const std::function<T(Job&)>> build_;
};

}  // namespace rankfold::python

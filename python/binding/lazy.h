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

// A file that a command writes beside its result.
struct SideFile {
  std::string option;  // For a message, as in "groups= of dedup()".
  std::string path;
};

// One call of a script. Ranks compare these, and so do checkpoints.
struct Description {
  std::string call;  // With the arguments that are the same on every rank, as in "count(key='user')".
  std::vector<std::shared_ptr<const Description>> inputs{};
  std::vector<py::object> functions{};  // The user's.
  std::vector<SideFile> side_files{};
  std::weak_ptr<const void> caches{};  // Set by Lazy: what keeps the data of the nearest caches.
};

// Keeps the data of caches for as long as the script can use them. A copy keeps nothing.
class CacheHold {
 public:
  explicit CacheHold(std::shared_ptr<const void> held) : held_(std::move(held)) {}
  CacheHold(const CacheHold& /*other*/) {}
  CacheHold(CacheHold&&) = default;
  CacheHold& operator=(const CacheHold& other) { return *this = CacheHold(other); }
  CacheHold& operator=(CacheHold&&) = default;
  ~CacheHold() = default;

  // Holds what the inputs of `description` hold.
  static std::shared_ptr<const void> of_inputs(const Description& description) {
    std::vector<std::shared_ptr<const void>> held;
    for (const auto& input : description.inputs) {
      if (auto caches = input->caches.lock()) held.push_back(std::move(caches));
    }
    if (held.size() > 1) return std::make_shared<const decltype(held)>(std::move(held));
    return held.empty() ? nullptr : held.front();
  }

  std::shared_ptr<const Description> note_in(Description description) const {
    description.caches = held_;
    return std::make_shared<const Description>(std::move(description));
  }

 private:
  std::shared_ptr<const void> held_;
};

// Move one to Python, and copy one into the build function of a later call. Only the original keeps cached
// data, so a loop that caches each round holds one round's data, and can still make it again.
template <class T>
class Lazy {
 public:
  // `cache` is for cached().
  Lazy(Description description, std::function<T(Job&)> build, std::shared_ptr<const void> cache = nullptr)
      : hold_(cache ? std::move(cache) : CacheHold::of_inputs(description)),
        description_(hold_.note_in(std::move(description))),
        build_(std::make_shared<const std::function<T(Job&)>>(std::move(build))) {}

  const std::shared_ptr<const Description>& description() const { return description_; }
  // Collective, and only within run_action(). The result must not outlive that action.
  T build(Job& job) const { return (*build_)(job); }
  // The function that builds it, if that is an F.
  template <class F>
  const F* built_by() const {
    return build_->template target<F>();
  }

 private:
  CacheHold hold_;
  std::shared_ptr<const Description> description_;
  std::shared_ptr<const std::function<T(Job&)>> build_;
};

}  // namespace rankfold::python

// A running job, from which datasets begin. docs/api.md is the reference.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "rankfold/dataset/dataset.h"
#include "rankfold/dataset/sources.h"
#include "rankfold/runtime/settings.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold {

// Every rank has one, and makes the same calls on it in the same order.
class Job {
 public:
  explicit Job(Context& context) : plan_(context) {}

  // The inputs that the command line names.
  const std::vector<std::string>& inputs() const { return context().settings.inputs; }

  // The paths of the files that `names` stand for, as Text::file has them: sorted, and each once.
  // Throws if one is not UTF-8, and so cannot be written.
  std::vector<std::string> list_files(const std::vector<std::string>& names) const;

  // Passages of text that end between the words of `tokenizer`, in order. Lines may be of any length. A
  // function that throws BadRecord gets the file and line added, as after read_lines().
  Pipeline<detail::Passages, Text> read_text(const std::vector<std::string>& names,
                                             const Tokenizer& tokenizer = Tokenizer());
  // Lines without their ends, in order. A function that throws BadRecord gets the file and line added.
  Pipeline<detail::Lines, Text> read_lines(const std::vector<std::string>& names);

  // The numbers from 0 up to, but not including, `count`, in order.
  auto range(std::uint64_t count) {
    static constexpr std::uint64_t kSegment = 16384;
    return numbers("range", divide_up(count, kSegment), CountingStep::Of::kSegments)
        .then<std::uint64_t>("", [count](std::uint64_t segment, auto& emit) {
          const std::uint64_t first = segment * kSegment;
          for (std::uint64_t number = first; number < first + std::min(kSegment, count - first); ++number)
            emit(number);
        });
  }

  // What make(emit) emits on each rank, in no order. It is how data that a program holds becomes a dataset.
  template <class... Ts, class Make>
  auto from_ranks(const Make& make, std::string label = "from_ranks") {
    return numbers(std::move(label), context().world.ranks(), CountingStep::Of::kRanks)
        .template then<Ts...>("", [make = make](std::uint64_t /*rank*/, auto& emit) mutable { make(emit); });
  }

  // The write() and cache() calls in `body` run when it ends, and share their passes over the input.
  void together(const std::function<void()>& body) { plan_.together(body); }
  // The cache() of each dataset, as a tuple, from shared passes.
  template <class... Pipelines>
  auto cache_together(const Pipelines&... datasets) {
    std::optional<std::tuple<decltype(datasets.cache())...>> cached;
    together([&] { cached = std::tuple{datasets.cache()...}; });
    return std::move(cached).value();
  }

  // Adds the root's `line` to the summary.
  void note(std::string line) const { context().progress.note(std::move(line)); }
  // Like note(), but from any rank, and -q does not hide it.
  void warn(std::string line) const { context().progress.warn(std::move(line)); }
  // Under --plan nothing is read, and whatever returns data returns none.
  bool is_planning() const { return plan_.is_dry(); }

  Plan& plan() { return plan_; }
  Context& context() const { return plan_.context(); }

 private:
  Pipeline<detail::Numbers, std::uint64_t> numbers(std::string label, std::uint64_t segments,
                                                   CountingStep::Of of);

  Plan plan_;
};

// Collective. Runs a job on the ranks of `communicator`, inside a program that has started MPI. If any rank
// fails, all throw the same Error.
void run_job(MPI_Comm communicator, const Settings& settings, const std::function<void(Job&)>& body);

}  // namespace rankfold

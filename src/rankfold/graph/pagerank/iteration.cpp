#include "rankfold/graph/pagerank/iteration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "rankfold/base/units.h"

namespace rankfold {

void iterate(Solver& solver, const StoppingRule& rule, const IterationHooks& hooks) {
  const std::uint64_t& passes = solver.scalars().passes;
  const std::uint64_t first_pass = passes;
  bool is_saved = passes > 0;
  const auto save = [&] {
    if (hooks.checkpoint != nullptr && !std::exchange(is_saved, true)) hooks.save();
  };
  const double first_bound = solver.error_bound();

  while (rule.iterations ? passes < *rule.iterations : passes == 0 || solver.error_bound() > rule.tolerance) {
    if (!rule.iterations && solver.rounding_bound() >= rule.tolerance) {
      throw Error(fmt::format(
          "--tolerance {} cannot be proven: rounding alone may add {:.1e} or more. Pass a larger one.",
          rule.tolerance, solver.rounding_bound()));
    }
    if (!rule.iterations && passes >= rule.max_iterations) {
      save();
      throw Error(
          fmt::format("no convergence in {}: the error may be {:.1e}, and --tolerance is {}. Raise "
                      "--max-iterations or --tolerance, or lower --damping.",
                      format_count(passes, "iteration"), solver.error_bound(), rule.tolerance));
    }
    if (hooks.checkpoint != nullptr) hooks.checkpoint->between_iterations(passes, save);
    passes == 0 && !rule.iterations ? solver.first_pass(rule.tolerance, rule.max_iterations) : solver.pass();
    is_saved = false;
    // The bound falls by about the same factor in each pass.
    const double fraction =
        rule.iterations
            ? static_cast<double>(passes - first_pass) / static_cast<double>(*rule.iterations - first_pass)
            : std::log(solver.error_bound() / first_bound) / std::log(rule.tolerance / first_bound);
    hooks.progress(fraction > 0 ? std::min(fraction, 1.0) : 0);
  }
  if (hooks.checkpoint != nullptr && hooks.checkpoint->options().keep) save();
}

}  // namespace rankfold

#include "rankfold/graph/pagerank/ranking.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <vector>

#include "rankfold/base/units.h"
#include "rankfold/graph/build/numbering.h"
#include "rankfold/graph/graph_input.h"
#include "rankfold/graph/pagerank/iteration.h"
#include "rankfold/graph/pagerank/saved_graph.h"
#include "rankfold/graph/pagerank/saved_solver.h"
#include "rankfold/graph/pagerank/vertex_values.h"
#include "rankfold/runtime/name_guards.h"

namespace rankfold {
namespace {

constexpr const char* kSolverPart = "";
constexpr const char* kGraphPart = "graph";

PageRankOptions checked(PageRankOptions options) {
  if (!(options.damping >= 0 && options.damping < 1)) {
    throw UsageError(
        fmt::format("--damping {}: expected a number from 0 up to, but not including, 1.", options.damping));
  }
  if (!(options.tolerance > 0))
    throw UsageError(fmt::format("--tolerance {}: expected a number above 0.", options.tolerance));
  return options;
}

Solver::Steps steps_for(const PageRankOptions& options) {
  return options.iterations ? Solver::Steps::kPlain : Solver::Steps::kMixed;
}

// Two digits, and never less than `bound`.
std::string shown_bound(double bound) {
  const double unit = std::pow(10, std::floor(std::log10(bound)) - 1);
  return fmt::format("{:.1e}", std::ceil(bound / unit) * unit);
}

}  // namespace

Ranking::Ranking(Context& context, PageRankOptions options, std::shared_ptr<GraphSource> graph)
    : context_(context),
      options_(checked(std::move(options))),
      graph_(std::move(graph)),
      names_(graph_->names()),
      personalize_(list_if_named(context, options_.personalize)),
      start_(list_if_named(context, options_.start)) {}

void Ranking::enrol() {
  if (!context_.coordinator->is_on()) return;
  refuse_checkpoint_within(context_.settings, graph_->origin().names);
  coordinator_ = context_.coordinator.get();
  files_ = coordinator_->enrol_loop(*graph_, identity(), options_.scale_to_pages ? "--scale pages" : "");
  saved_solver_ = coordinator_->open(files_, kSolverPart);
  saved_graph_ = coordinator_->open(files_, kGraphPart);
  is_graph_saved_ = saved_graph_.has_value();
  if (is_graph_saved_) graph_->skip();
  graph_->on_begin = [coordinator = coordinator_, files = files_] { coordinator->begin_loop(files); };
}

JobIdentity Ranking::identity() const {
  const GraphSource::Origin& origin = graph_->origin();
  JobIdentity identity{.job = "pagerank", .options = origin.options, .files = {}};
  const auto flag = [&](const char* name, bool is_set) {
    if (is_set) identity.options.emplace_back(name);
  };
  const auto option = [&](const char* name, const std::string& value) {
    if (!value.empty()) identity.options.push_back(fmt::format("{} {}", name, value));
  };
  flag("--simple", options_.simple);
  option("--vertices", options_.vertices);
  option("--personalize", options_.personalize);
  option("--start", options_.start);
  option("--damping", fmt::format("{}", options_.damping));
  option(options_.iterations ? "--iterations" : "--tolerance",
         options_.iterations ? std::to_string(*options_.iterations) : fmt::format("{}", options_.tolerance));
  if (!origin.files) return identity;
  for (const Inputs* inputs : {origin.files.get(), origin.vertices.get(), personalize_.get(), start_.get()}) {
    if (inputs == nullptr) continue;
    for (const InputFile& file : inputs->files()) identity.files.push_back(file.path);
  }
  return identity;
}

std::uint64_t Ranking::build() {
  World& world = context_.world;
  LinkSupply supply =
      saved_graph_ ? load_graph(world, context_.memory, *saved_graph_, names_) : graph_->take_links();
  if (options_.simple && !saved_graph_) supply = simplified(context_, std::move(supply));
  saved_graph_.reset();
  if (supply.vertices == 0) return 0;
  matrix_.emplace(world, context_.pool, supply,
                  Solver::bytes_for_each_vertex(steps_for(options_)) + (personalize_ ? sizeof(double) : 0),
                  options_.ranks_per_copy);
  context_.progress.note(fmt::format(
      "ranked {} with {}", format_count(supply.vertices, "page"),
      format_count(world.sum(matrix_->own_link_count()), matrix_->is_weighted() ? "weighted link" : "link")));
  return matrix_->own_link_count();
}

Solver Ranking::make_solver() {
  const Partition& partition = matrix_->partition();
  Buffer teleport(context_.memory, personalize_ ? partition.owned().size() * sizeof(double) : 0);
  if (personalize_) read_teleport(context_, *personalize_, names_, partition, teleport.as<double>());
  Solver solver(*matrix_, options_.damping, steps_for(options_), std::move(teleport));
  if (saved_solver_) {
    load_solver(*std::exchange(saved_solver_, {}), partition, solver);
    context_.progress.note(fmt::format("resumed from {} at iteration {}", coordinator_->options().path,
                                       solver.scalars().passes));
  } else if (start_) {
    read_start(context_, *start_, names_, partition, solver.residual());
  } else if (options_.iterations) {
    solver.start_uniform();
  }
  context_.pool.trim();
  return solver;
}

// The state is of use without the graph, and is much quicker to save when time is short.
void Ranking::save(Solver& solver) {
  coordinator_->save(files_, kSolverPart,
                     [&](CheckpointWriter& writer) { save_solver(writer, matrix_->partition(), solver); });
  if (std::exchange(is_graph_saved_, true)) return;
  coordinator_->save(files_, kGraphPart,
                     [&](CheckpointWriter& writer) { save_graph(writer, *matrix_, names_); });
}

std::uint64_t Ranking::solve() {
  if (!matrix_) return 0;
  std::optional<Solver> solver = make_solver();
  const auto state = [&] {
    return fmt::format("{}, error at most {}", format_count(solver->scalars().passes, "iteration"),
                       shown_bound(solver->error_bound()));
  };
  const auto show_progress = [&](double fraction) {
    context_.progress.set_fraction(fraction);
    context_.progress.set_detail(state());
  };
  iterate(*solver, {options_.tolerance, options_.max_iterations, options_.iterations},
          {.checkpoint = coordinator_, .save = [&] { save(*solver); }, .progress = show_progress});
  context_.progress.note(state());

  const std::uint64_t work = matrix_->own_link_count() * solver->scalars().passes;
  const std::uint64_t first = matrix_->partition().owned().first;
  const Buffer answer = solver->take_answer();
  solver.reset();
  matrix_->release_shared_memory();
  matrix_.reset();
  scores_ = names_.fetch(first, answer.as<double>());
  return work;
}

void Ranking::for_each(const std::function<void(std::span<const ScoredVertex>)>& f) {
  if (coordinator_ != nullptr) coordinator_->end_loop(files_);
  const double scale = options_.scale_to_pages ? static_cast<double>(names_.vertices()) : 1;
  const double* score = scores_.as<double>().data();
  std::vector<ScoredVertex> vertices;
  names_.for_each([&](std::uint64_t /*first*/, std::span<const std::string_view> names) {
    vertices.clear();
    for (const std::string_view name : names) vertices.emplace_back(name, *score++ * scale);
    f(vertices);
  });
}

}  // namespace rankfold

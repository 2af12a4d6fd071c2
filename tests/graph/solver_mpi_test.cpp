// The partition of a graph, and the solver against the power method in long doubles.
#include "rankfold/graph/pagerank/solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../support/ranks.h"

namespace rankfold {
namespace {

struct TestGraph {
  std::uint64_t vertices;
  std::vector<Link> links;
  std::vector<double> weights;

  // A tenth of the vertices have no links out, and `hub_percent` of the links lead to one vertex.
  TestGraph(std::uint64_t vertex_count, std::size_t link_count, std::uint64_t hub_percent, bool is_weighted)
      : vertices(vertex_count) {
    std::mt19937_64 random(vertices);
    while (links.size() < link_count) {
      links.push_back({random() % (vertices - (vertices / 10)),
                       random() % 100 < hub_percent ? vertices / 3 : random() % vertices});
      if (is_weighted) weights.push_back(static_cast<double>(1 + (random() % 1000)) / 7);
    }
  }

  LinkFeed own_links(const World& world) const {
    const VertexRange own = even_part(links.size(), static_cast<std::uint64_t>(world.rank()), world.ranks());
    return [this, own](const LinkSink& sink) {
      for (std::uint64_t first = own.first; first < own.end; first += 100) {
        const std::size_t count = std::min<std::uint64_t>(100, own.end - first);
        sink(std::span(links).subspan(first, count),
             weights.empty() ? std::span<const double>() : std::span(weights).subspan(first, count));
      }
    };
  }
};

void check_partition(const TestGraph& graph, bool has_hub) {
  on_ranks(64 * kMiB, [&](Context& context) {
    World& world = context.world;
    const Node node(world, [](std::size_t /*ranks*/) { return kKiB; });
    const Partition partition(node, context.memory, graph.vertices, graph.links.size(),
                              graph.own_links(world));
    EXPECT_EQ(world.sum(partition.owned().size()), graph.vertices);
    EXPECT_TRUE(partition.owned().size() == 0 ||
                partition.owned().first % summing_group(graph.vertices) == 0);
    EXPECT_EQ(std::ranges::count(partition.hubs(), graph.vertices / 3), has_hub && world.size() > 1 ? 1 : 0);

    std::uint64_t misplaced = 0;
    for (std::uint64_t vertex = 0; vertex < graph.vertices; ++vertex) {
      const VertexRange range = partition.owned_by(partition.owner(vertex));
      const auto [rank, address] = partition.place(vertex);
      const bool is_hub = std::ranges::binary_search(partition.hubs(), vertex);
      const bool is_right =
          range.first <= vertex && vertex < range.end && address >> partition.address_bits() == 0 &&
          rank == (is_hub ? Partition::kEveryRank : partition.owner(vertex)) &&
          ((!is_hub && rank != world.rank()) ||
           partition.vertex_at(partition.stripes()[address >> kStripeBits], address % kStripeVertices) ==
               vertex);
      misplaced += is_right ? 0 : 1;
    }
    EXPECT_EQ(misplaced, 0U);

    if (graph.vertices < 1000) return;
    // A vertex is as much work as eight links.
    std::uint64_t work = 8 * partition.owned().size();
    for (const Link& link : graph.links) work += partition.place(link.target).rank == world.rank() ? 1U : 0U;
    EXPECT_LE(static_cast<double>(work * world.ranks()), 1.1 * static_cast<double>(world.sum(work)));
  });
}

TEST(Partition, GivesEachVertexOnePlaceAndEachRankEqualWork) {
  check_partition({70001, 50000, 0, false}, false);
}
TEST(Partition, DealsOutTheLinksIntoAHub) { check_partition({5000, 60000, 60, false}, true); }
TEST(Partition, MayHaveFewerVerticesThanRanks) { check_partition({2, 50, 100, false}, true); }

std::vector<long double> power_method(const TestGraph& graph, double damping,
                                      const std::vector<double>& teleport, int steps) {
  const auto weight = [&](std::size_t link) { return graph.weights.empty() ? 1 : graph.weights[link]; };
  std::vector<long double> totals(graph.vertices);
  for (std::size_t link = 0; link < graph.links.size(); ++link)
    totals[graph.links[link].source] += weight(link);
  std::vector<long double> scores(teleport.begin(), teleport.end());
  for (int step = 0; step < steps; ++step) {
    std::vector<long double> next(graph.vertices);
    for (std::size_t link = 0; link < graph.links.size(); ++link) {
      const auto [source, target] = graph.links[link];
      next[target] += damping * scores[source] * weight(link) / totals[source];
    }
    const long double rest = 1 - std::reduce(next.begin(), next.end());
    for (std::size_t vertex = 0; vertex < next.size(); ++vertex)
      scores[vertex] = next[vertex] + (rest * teleport[vertex]);
  }
  return scores;
}

struct Problem {
  TestGraph graph;
  bool is_mixed;
  bool is_personal;
  double damping = 0.85;

  Solver::Steps steps() const { return is_mixed ? Solver::Steps::kMixed : Solver::Steps::kPlain; }
  std::vector<double> teleport() const {
    std::vector<double> vector(graph.vertices, is_personal ? 0 : 1 / static_cast<double>(graph.vertices));
    if (is_personal) vector.front() = vector.back() = 0.5;
    return vector;
  }
};

// Checks the bound after every pass. Returns this rank's scores, and zero for the other ranks' vertices.
std::vector<double> solve(Context& context, const Problem& problem, const std::vector<long double>& truth) {
  World& world = context.world;
  const TestGraph& graph = problem.graph;
  const LinkSupply supply{graph.vertices, graph.links.size(),
                          graph.weights.empty() ? LinkSupply::Weights::kNone : LinkSupply::Weights::kAsGiven,
                          graph.own_links(world), graph.own_links(world)};
  LinkMatrix matrix(world, context.pool, supply,
                    Solver::bytes_for_each_vertex(problem.steps()) + sizeof(double));
  const VertexRange own = matrix.partition().owned();
  Buffer teleport(context.memory, problem.is_personal ? own.size() * sizeof(double) : 0);
  std::copy_n(problem.teleport().data() + own.first, teleport.as<double>().size(),
              teleport.as<double>().begin());
  Solver solver(matrix, problem.damping, problem.steps(), std::move(teleport));
  std::vector<double> scores(graph.vertices);
  do {
    solver.pass();
    long double error = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      scores[own.first + i] = solver.estimate()[i] + solver.residual()[i];
      error += std::abs(scores[own.first + i] - truth[own.first + i]);
    }
    const auto units = static_cast<double>(world.sum(static_cast<std::uint64_t>(error * 0x1p60)));
    EXPECT_LE(units * 0x1p-60, solver.error_bound()) << "after pass " << solver.scalars().passes;
  } while (solver.error_bound() > 1e-10 && solver.scalars().passes < 200);
  EXPECT_LE(solver.error_bound(), 1e-10);
  matrix.release_shared_memory();
  return scores;
}

void check_solver(const Problem& problem) {
  const std::vector<long double> truth =
      power_method(problem.graph, problem.damping, problem.teleport(), 230);
  std::vector<double> alone;
  on_ranks(MPI_COMM_SELF, 64 * kMiB, [&](Context& context) { alone = solve(context, problem, truth); });
  on_ranks(4 * kMiB, [&](Context& context) {
    const std::vector<double> scores = solve(context, problem, truth);
    for (std::size_t vertex = 0; vertex < scores.size(); ++vertex)
      EXPECT_TRUE(scores[vertex] == 0 || scores[vertex] == alone[vertex])
          << "vertex " << vertex << " depends on the ranks";
  });
}

TEST(Solver, KeepsItsBoundWithPlainSteps) { check_solver({{600, 2000, 0, false}, false, false}); }
TEST(Solver, KeepsItsBoundWithMixedStepsAndAHub) { check_solver({{2500, 4000, 60, false}, true, false}); }
TEST(Solver, KeepsItsBoundWithWeightsAndATeleportVector) {
  check_solver({{600, 2000, 30, true}, true, true, 0.6});
}
TEST(Solver, MayHaveFewerVerticesThanRanks) { check_solver({{2, 3, 0, false}, true, false}); }

}  // namespace
}  // namespace rankfold

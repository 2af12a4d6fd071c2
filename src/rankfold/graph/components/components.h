// The connected components of a graph, numbered and in order.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/dataset/dataset.h"
#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/graph_steps.h"

namespace rankfold {

class Arguments;

// What a user says about a graph whose components are wanted. docs/components.md explains each.
struct ComponentsOptions {
  EdgeOptions edges{};
  bool simple = false;  // It changes no component.
  std::string vertices{};

  void declare(Arguments& add);
};

// Records of a page's id and the number of its component. Components count from 1, the largest first. Ties,
// and the pages of a component, go in order of the ids' bytes.
using Components = Pipeline<detail::Pairs<std::string_view, std::uint64_t>, std::string_view, std::uint64_t>;

// An item of those records, as a step gives it out.
using PageInComponent = std::pair<std::string_view, std::uint64_t>;

namespace detail {
// Collective. It finds them at once, since the plan depends on what is left of the links.
Components components_of(Plan& plan, const std::shared_ptr<GraphSource>& graph);
}  // namespace detail

// The line of the summary.
std::string describe_components(std::uint64_t count);

}  // namespace rankfold

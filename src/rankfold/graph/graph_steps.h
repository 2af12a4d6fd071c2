// The steps behind api/graph.h.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/dataset/chain.h"
#include "rankfold/graph/pagerank/pagerank_options.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

class Ranking;

// Takes in the links of a dataset.
class LinkStep final : public Step {
 public:
  LinkStep(Context& context, const PageRankOptions& options);

  // The step that gives out the ranks of these links.
  static std::shared_ptr<Step> ranked(std::shared_ptr<LinkStep> links);

  // Throws BadRecord if the weight is negative or not finite.
  void add(std::string_view source, std::string_view target, std::optional<double> weight = {});

  bool keeps_data() const override { return true; }
  void open(std::size_t input) override;

 private:
  std::shared_ptr<Ranking> ranking_;
  EdgeOptions edges_;
};

namespace detail {

// Reads items that are pairs of fields.
template <class First, class Second>
struct Pairs : Root<std::pair<First, Second>> {
  template <class Emit>
  void operator()(const std::pair<First, Second>& item, Emit& emit) const {
    emit(item.first, item.second);
  }
};

using RankedPages = Pairs<std::string_view, double>;
using CrawledPages = Pairs<std::string_view, std::vector<std::string_view>>;

}  // namespace detail
}  // namespace rankfold

// The steps behind api/graph.h.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/dataset/chain.h"
#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/graph_source.h"

namespace rankfold {

class LinkBuffer;

// A job that asks only what is connected needs no more than a forest of the links.
enum class LinksKept : std::uint8_t { kAll, kForest };

// Takes in the links of a dataset.
class LinkStep : public CollectedGraph {
 public:
  LinkStep(Context& context, std::string label, EdgeOptions edges, Origin origin);
  ~LinkStep() override;

  // These throw BadRecord if the weight is negative or not finite.
  void add(std::string_view source, std::string_view target, std::optional<double> weight = {});
  void add(std::int64_t source, std::int64_t target, std::optional<double> weight = {});
  void add(std::uint64_t source, std::uint64_t target, std::optional<double> weight = {});
  // For links that are already checked.
  LinkBuffer& links();

  void open(std::size_t input) override;
  void close(std::size_t /*input*/) override { flush(); }

 protected:
  // Gives the receiver the links that are waiting.
  void flush();

 private:
  LinkBuffer& links_for(std::optional<double> weight);

  EdgeOptions edges_;
  std::unique_ptr<LinkBuffer> links_;
};

// Collective. `vertices` names a list of more vertices, or is empty.
std::shared_ptr<LinkStep> make_link_step(Context& context, const EdgeOptions& edges,
                                         const std::string& vertices, LinksKept kept);

namespace detail {

// Reads items that are pairs of fields.
template <class First, class Second>
struct Pairs : Root<std::pair<First, Second>> {
  template <class Emit>
  void operator()(const std::pair<First, Second>& item, Emit& emit) const {
    emit(item.first, item.second);
  }
};

using ScoredVertices = Pairs<std::string_view, double>;
using CrawledPages = Pairs<std::string_view, std::vector<std::string_view>>;

}  // namespace detail
}  // namespace rankfold

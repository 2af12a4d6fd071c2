// The links and vertices of whatever the inputs are: edge lists, matrices, tables, sites, dumps, or a dataset
// that the job computes. A job on a graph takes one as the input of its first step, and then asks it for the
// numbered links and the vertices' names.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/graph/build/links.h"
#include "rankfold/graph/build/vertex_names.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

class LinkCollector;
class LinkReceiver;

// It gives out no items.
class GraphSource : public Step {
 public:
  // What the graph depends on, for a checkpoint to compare.
  struct Origin {
    std::vector<std::string> options{};        // As the command line spells them.
    std::shared_ptr<const Inputs> files{};     // Null if the job computes the links.
    std::vector<std::string> names{};          // Of the inputs, if a file that is added there would be read.
    std::shared_ptr<const Inputs> vertices{};  // The list of more vertices, or null.
  };

  GraphSource(Context& context, std::string label, Origin origin)
      : Step(context, std::move(label)), origin_(std::move(origin)), names_(context.world, context.pool) {}

  const Origin& origin() const { return origin_; }
  bool keeps_data() const override { return true; }

  // If set, it is called on every rank when the step begins its work.
  std::function<void()> on_begin;
  // For a job that has the graph from a checkpoint. Nothing is read, and the job fills names() itself.
  void skip();

  // Collective. Called once, after the step has run.
  virtual LinkSupply take_links() = 0;
  // Valid after take_links(). Integer ids are numbered first, by value, and then the rest by their bytes.
  VertexNames& names() { return names_; }

 protected:
  // Returns whether the graph is to be read.
  bool begin();

 private:
  Origin origin_;
  VertexNames names_;
  bool is_skipped_ = false;
};

// A graph whose vertices are whatever its links name.
class CollectedGraph : public GraphSource {
 public:
  CollectedGraph(Context& context, std::string label, Origin origin);
  ~CollectedGraph() override;

  // Where the links go while they are read.
  virtual LinkReceiver& receiver();
  LinkSupply take_links() override;

 protected:
  // Collective. Like begin(), and makes the collector.
  bool begin_collecting();
  LinkCollector& collector() { return *collector_; }
  // Collective.
  void add_listed_vertices();

 private:
  std::unique_ptr<LinkCollector> collector_;
};

}  // namespace rankfold

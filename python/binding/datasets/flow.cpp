#include "binding/datasets/flow.h"

#include <fmt/core.h>

#include "binding/datasets/classes.h"
#include "binding/datasets/groups.h"
#include "binding/datasets/weight.h"

namespace rankfold::python {
namespace {

// Calls a function of the user's, and passes on what comes of it.
class Link : public Receiver {
 public:
  Link(World& world, py::object function, Receiver& next)
      : function_(world, std::move(function)), next_(next), pulse_(world) {}

  // Gives out what is held back, at the end of a segment.
  virtual void finish() {}

 protected:
  UserFunction& function() { return function_; }
  Receiver& next() { return next_; }

  void pass_each(const py::object& records, Narrow kind) {
    if (!is_iterable(records)) {
      throw_python(
          PyExc_TypeError,
          fmt::format("the function of {} returned a value of type {}. Return an iterable of records, "
                      "such as a list, which may be empty.",
                      name_of(kind), type_name(records.ptr())));
    }
    // A generator does its work between the items.
    const bool is_lazy = !PyList_CheckExact(records.ptr());
    for_each_item(records.ptr(), [&](PyObject* record) {
      if (is_lazy) pulse_.beat();
      next_.take(record);
    });
  }

 private:
  UserFunction function_;
  Receiver& next_;
  Pulse pulse_;
};

class MapLink final : public Link {
 public:
  using Link::Link;
  void take(PyObject* record) override { next().take(function()(record).ptr()); }
};

class FilterLink final : public Link {
 public:
  using Link::Link;
  void take(PyObject* record) override {
    const int is_kept = PyObject_IsTrue(function()(record).ptr());
    if (is_kept < 0) throw_raised();
    if (is_kept != 0) next().take(record);
  }
};

class FlatMapLink final : public Link {
 public:
  using Link::Link;
  void take(PyObject* record) override { pass_each(function()(record), Narrow::kFlatMap); }
};

// map_partition with an object that is called for each record, and has finish().
class WorkerLink final : public Link {
 public:
  WorkerLink(World& world, const py::object& worker, Receiver& next)
      : Link(world, worker, next), finish_(world, worker.attr("finish")) {}

  void take(PyObject* record) override { pass_any(function()(record)); }
  void finish() override {
    on_batch([&] { pass_any(finish_()); });
  }

 private:
  void pass_any(const py::object& records) {
    if (!records.is_none()) pass_each(records, Narrow::kMapPartition);
  }

  UserFunction finish_;
};

// map_partition with a function of an iterator.
class PartitionLink final : public Link {
 public:
  using Link::Link;

  void take(PyObject* record) override {
    // It does not depend on the budget, so that ordered records are always cut at the same places.
    constexpr std::size_t kHeaviestPartition = 4 * kMiB;
    held_.append(py::handle(record));
    weight_ += sizeof(void*) + weight_of(record);
    if (weight_ >= kHeaviestPartition || holds_group(record)) finish();
  }

  void finish() override {
    if (std::exchange(weight_, 0) == 0) return;
    const py::iterator records = py::iter(std::exchange(held_, py::list()));
    on_batch([&] { pass_each(function()(records.ptr()), Narrow::kMapPartition); });
  }

 private:
  // A group cannot wait for the next.
  static bool holds_group(PyObject* record) {
    if (!PyTuple_Check(record)) return is_group(record);
    return std::ranges::any_of(std::span(PySequence_Fast_ITEMS(record), py::len(record)), is_group);
  }

  py::list held_;
  std::size_t weight_ = 0;
};

std::unique_ptr<Link> make_link(Narrow kind, World& world, const py::object& function, Receiver& next) {
  if (kind == Narrow::kMap) return std::make_unique<MapLink>(world, function, next);
  if (kind == Narrow::kFilter) return std::make_unique<FilterLink>(world, function, next);
  if (kind == Narrow::kFlatMap) return std::make_unique<FlatMapLink>(world, function, next);
  if (py::hasattr(function, "finish")) return std::make_unique<WorkerLink>(world, function, next);
  return std::make_unique<PartitionLink>(world, function, next);
}

// Owns the links and the sink.
class LinkChain final : public Receiver {
 public:
  explicit LinkChain(std::unique_ptr<Receiver> sink) : sink_(std::move(sink)), first_(sink_.get()) {}

  void prepend(Narrow kind, World& world, const py::object& function) {
    first_ = links_.emplace_back(make_link(kind, world, function, *first_)).get();
  }
  void take(PyObject* record) override { first_->take(record); }
  void end_segment() override {
    for (auto link = links_.rbegin(); link != links_.rend(); ++link) (*link)->finish();
  }

 private:
  std::unique_ptr<Receiver> sink_;
  std::vector<std::unique_ptr<Link>> links_;  // From the last to the first.
  Receiver* first_;
};

}  // namespace

const char* name_of(Narrow kind) {
  return std::array{"map", "filter", "flat_map", "map_partition"}.at(static_cast<std::size_t>(kind));
}

Flow::Flow(Job& job, Source source, bool is_ordered)
    : job_(&job), source_(std::move(source)), is_ordered_(is_ordered) {}

Flow Flow::then(Narrow kind, py::object function) && {
  functions_.emplace_back(kind, std::move(function));
  return std::move(*this);
}

Edge Flow::edge_to(std::unique_ptr<Receiver> sink) const {
  forget_classes();
  if (functions_.empty()) return source_(std::move(sink));
  auto chain = std::make_unique<LinkChain>(std::move(sink));
  for (auto link = functions_.rbegin(); link != functions_.rend(); ++link)
    chain->prepend(link->first, context().world, link->second);
  Edge edge = source_(std::move(chain));
  for (const auto& link : functions_)
    edge.label.append(edge.label.empty() ? "" : ", ").append(name_of(link.first));
  return edge;
}

void refuse_shape(PyObject* record, const char* step, std::size_t size) {
  const std::string found = PyTuple_Check(record) || PyList_Check(record)
                                ? fmt::format("has length {}", Py_SIZE(record))
                                : "is of type " + type_name(record);
  throw_python(PyExc_TypeError,
               fmt::format("{} needs records of the form {}, but one {}. Use map() to make them.", step,
                           size == 2 ? "(key, value)" : "(group, key, value)", found));
}

}  // namespace rankfold::python

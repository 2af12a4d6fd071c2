// rankfold.Dataset and the functions that begin one. docs/python-datasets.md is the reference.
#include <fmt/core.h>

#include "binding/datasets/classes.h"
#include "binding/datasets/folds.h"
#include "binding/datasets/groups.h"
#include "binding/datasets/lineage.h"
#include "binding/datasets/sources.h"
#include "binding/datasets/steps.h"
#include "binding/datasets/to_table.h"
#include "binding/keywords/options.h"
#include "binding/parts.h"
#include "binding/script/digests.h"
#include "binding/script/script.h"
#include "binding/tables/write_call.h"

namespace rankfold::python {
namespace {

using DatasetClass = py::class_<LazyDataset>;

py::object callable(const py::object& function, std::string_view step) {
  if (PyCallable_Check(function.ptr()) != 0) return function;
  throw py::type_error(fmt::format("{}() takes a function, not {}.", step, type_name(function.ptr())));
}

std::uint64_t count_of(const py::object& n, std::string_view step) {
  const Py_ssize_t count = PyNumber_AsSsize_t(n.ptr(), nullptr);
  if (count == -1 && PyErr_Occurred() != nullptr) throw_raised();
  if (count < 0) throw py::value_error(fmt::format("{}(): n is {}. Give 0 or more.", step, count));
  return static_cast<std::uint64_t>(count);
}

// The arguments of a sort.
struct Ordering {
  std::uint64_t count;
  Direction direction;

  Ordering(std::uint64_t most, bool is_reversed)
      : count(most), direction(is_reversed ? Direction::kDescending : Direction::kAscending) {}

  std::string call(std::string_view step) const {
    return fmt::format("{}({})", step,
                       joined_arguments(count == kAll ? "" : std::to_string(count),
                                        direction == Direction::kDescending ? "reverse=True" : ""));
  }
};

// The dataset that step(flow) makes of `input`.
template <class Make>
LazyDataset derived(const LazyDataset& input, std::string call, std::vector<py::object> functions,
                    Make step) {
  return {{std::move(call), {input.description()}, std::move(functions)},
          [parent = Parent(input), step = std::move(step)](Job& job) { return step(parent.build(job)); }};
}

template <class Make>
LazyDataset combined(const LazyDataset& left, const LazyDataset& right, std::string call, Make step) {
  return {{std::move(call), {left.description(), right.description()}},
          [parents = std::pair(Parent(left), Parent(right)), step = std::move(step)](Job& job) {
            const Flow before = parents.first.build(job);
            return step(before, parents.second.build(job));
          }};
}

LazyDataset narrowed(const LazyDataset& input, Narrow kind, const py::object& function) {
  return derived(input, std::string(name_of(kind)) + "()", {callable(function, name_of(kind))},
                 [kind, function](Flow flow) { return std::move(flow).then(kind, function); });
}

LazyDataset sorted_by(const LazyDataset& input, std::string_view step, const py::object& key,
                      Ordering order) {
  std::vector<py::object> functions;
  if (!key.is_none()) functions.push_back(callable(key, step));
  return derived(input, order.call(step), std::move(functions),
                 [key, order](const Flow& flow) { return sort_by(flow, key, order.direction, order.count); });
}

LazyDataset read_lines(const py::object& inputs, const py::kwargs& keywords) {
  const std::vector<std::string> names = paths_of(inputs);
  ReadOptions read;
  const std::string options =
      set_options("read_lines", [&](Arguments& add) { declare_read_options(add, read); }, keywords);
  return {{"read_lines(" + joined_arguments(literal(names), options) + ")"},
          [names, read](Job& job) { return lines_of(job, names, read); }};
}

LazyDataset range_of(const py::object& start, const py::object& stop, const py::object& step) {
  static const py::handle range = imported("builtins", "range");
  const py::object numbers = stop.is_none() ? range(0, start, step) : range(start, stop, step);
  const auto member = [&](const char* name) {
    const std::int64_t value = PyLong_AsLongLong(numbers.attr(name).ptr());
    if (PyErr_Occurred() != nullptr) throw_raised();
    return value;
  };
  member("stop");
  return {{py::repr(numbers)},
          [first = member("start"), stride = member("step"), count = py::len(numbers)](Job& job) {
            return numbers_of(job, first, stride, count);
          }};
}

void bind_dataset_sources(py::module_& module, TableClass& table) {
  module.def(
      "read_lines", &read_lines, py::arg("inputs"),
      "The lines of these files, folders or globs, without their ends. The options are encoding, skip_bad, "
      "max_record and split_size.");
  module.def("range", &range_of, py::arg("start"), py::arg("stop") = py::none(), py::arg("step") = 1,
             py::pos_only(), "The numbers that Python's range() gives, in order.");
  module.def(
      "from_ranks",
      [](const py::object& records) { return LazyDataset({"from_ranks()"}, OwnRecords(records)); },
      py::arg("records"), "What each rank has in `records`, all together and in no order.");
  table.def(
      "rows",
      [](const LazyTable& self) {
        return LazyDataset({"rows()", {self.description()}},
                           [self](Job& job) { return rows_of(self.build(job)); });
      },
      "The rows as a Dataset of named tuples.");
}

void bind_narrow_steps(DatasetClass& dataset) {
  const auto define = [&](Narrow kind, const char* doc) {
    dataset.def(
        name_of(kind),
        [kind](const LazyDataset& self, const py::object& function) {
          return narrowed(self, kind, function);
        },
        py::arg("function"), doc);
  };
  define(Narrow::kMap, "What function(record) returns for each record.");
  define(Narrow::kFilter, "The records for which function(record) is true.");
  define(Narrow::kFlatMap, "The items of the iterable that function(record) returns for each record.");
  define(
      Narrow::kMapPartition,
      "The items that function(iterator) returns for each stretch of records. An object that has finish() is "
      "called for each record instead, and finish() after each stretch.");
}

void bind_keyed_steps(DatasetClass& dataset) {
  dataset
      .def(
          "reduce_by_key",
          [](const LazyDataset& self, const py::object& function) {
            return derived(self, "reduce_by_key()", {callable(function, "reduce_by_key")},
                           [function](const Flow& flow) { return reduce_by_key(flow, function); });
          },
          py::arg("function"),
          "One pair for each key. function(a, b) must be associative and commutative. The engine itself does "
          "operator.add, min and max, exactly.")
      .def(
          "aggregate_by_key",
          [](const LazyDataset& self, const py::object& initial, const py::object& add,
             const py::object& merge) {
            const py::object copy = decode_value(ValueEncoder(Purpose::kValue, nullptr)(initial.ptr()));
            // As a partial function's argument, it is a part of a checkpoint's identity.
            const py::object start =
                py::module_::import("functools").attr("partial")(callable(add, "aggregate_by_key"), copy);
            return derived(self, "aggregate_by_key()", {start, add, callable(merge, "aggregate_by_key")},
                           [=](const Flow& flow) { return aggregate_by_key(flow, copy, add, merge); });
          },
          py::arg("initial"), py::arg("add"), py::arg("merge"),
          "Each key with a state, which starts as a copy of `initial`. add(state, value) and "
          "merge(state, state) return the new state, or change the first in place and return None.")
      .def(
          "distinct", [](const LazyDataset& self) { return derived(self, "distinct()", {}, distinct); },
          "Each different record once. The records must be of types that can be keys.")
      .def(
          "group_by_key",
          [](const LazyDataset& self) { return derived(self, "group_by_key()", {}, group_by_key); },
          "A pair of each key and its Values, in order of the keys.");

  const auto define_join = [&](JoinKind kind, const char* doc) {
    dataset.def(
        name_of(kind),
        [kind](const LazyDataset& self, const LazyDataset& right, bool by_key) {
          return combined(self, right, fmt::format("{}({})", name_of(kind), by_key ? "by_key=True" : ""),
                          [kind, order = by_key ? JoinOrder::kByKey : JoinOrder::kAny](
                              const Flow& a, const Flow& b) { return join(a, b, kind, order); });
        },
        py::arg("right"), py::kw_only(), py::arg("by_key") = false, doc);
  };
  define_join(JoinKind::kInner,
              "(key, left value, right value) for each two pairs with equal keys. `by_key` orders them.");
  define_join(JoinKind::kLeft,
              "Like join(), and (key, left value, None) for each left pair without a match.");
  define_join(JoinKind::kOuter,
              "Like left_join(), and (key, None, right value) for each right pair without a match.");
  define_join(
      JoinKind::kSemi,
      "The pairs whose key is the first field of a right record, or a right record that has no fields.");
  define_join(JoinKind::kAnti, "The pairs that semi_join() leaves out.");
}

void bind_ordering_steps(DatasetClass& dataset) {
  const auto define_by_key = [&](const char* name, Flow (*step)(const Flow&, Direction, std::uint64_t),
                                 const char* doc) {
    dataset.def(
        name,
        [name, step](const LazyDataset& self, const py::object& n, bool reverse) {
          const Ordering order(n.is_none() ? kAll : count_of(n, name), reverse);
          return derived(self, order.call(name), {},
                         [=](const Flow& flow) { return step(flow, order.direction, order.count); });
        },
        py::arg("n") = py::none(), py::kw_only(), py::arg("reverse") = false, doc);
  };
  define_by_key("sort_by_key", sort_by_key, "The pairs in order of their keys, or the first n of them.");
  define_by_key("values_by_key", values_by_key, "Like sort_by_key(), but the values alone.");
  dataset
      .def(
          "sort_by",
          [](const LazyDataset& self, const py::object& key, bool reverse) {
            return sorted_by(self, "sort_by", key, {kAll, reverse});
          },
          py::arg("key") = py::none(), py::kw_only(), py::arg("reverse") = false,
          "The records in order of key(record), or of themselves. Descending(x) reverses a part of a key.")
      .def(
          "top",
          [](const LazyDataset& self, const py::object& n, const py::object& key, bool reverse) {
            return sorted_by(self, "top", key, {count_of(n, "top"), reverse});
          },
          py::arg("n"), py::arg("key") = py::none(), py::kw_only(), py::arg("reverse") = false,
          "The first n records of sort_by(key), which are the least, without sorting the rest.")
      .def(
          "top_of_each_group",
          [](const LazyDataset& self, const py::object& n, bool reverse) {
            const Ordering order(count_of(n, "top_of_each_group"), reverse);
            return derived(self, order.call("top_of_each_group"), {}, [order](const Flow& flow) {
              return top_of_each_group(flow, order.direction, order.count);
            });
          },
          py::arg("n"), py::kw_only(), py::arg("reverse") = false,
          "Of records (group, key, value), those with the n least keys of each group, by group and key.")
      .def(
          "first",
          [](const LazyDataset& self, const py::object& n) {
            const std::uint64_t count = count_of(n, "first");
            return derived(self, fmt::format("first({})", count), {},
                           [count](const Flow& flow) { return first(flow, count); });
          },
          py::arg("n"), "The first n records. If they come straight from files, the reading ends soon after.")
      .def(
          "concat",
          [](const LazyDataset& self, const LazyDataset& other) {
            return combined(self, other, "concat()", concat);
          },
          py::arg("other"), "These records, and then those of `other`.");
}

LazyTable table_of_dataset(const LazyDataset& dataset, const py::object& columns) {
  if (columns.is_none()) throw py::type_error("to_table() needs the names of the columns.");
  const NamedColumns named(columns);
  return {{"to_table(" + named.text() + ")", {dataset.description()}},
          [parent = Parent(dataset), named](Job& job) { return named.table_of(parent.build(job)); }};
}

void write_dataset(const LazyDataset& dataset, const py::object& target, const py::object& columns,
                   const py::kwargs& keywords) {
  const NamedColumns named(columns);
  WriteCall(target, keywords).run(dataset.description(), named.text(), [&](Job& job) {
    return named.table_of(dataset.build(job));
  });
}

py::object collect_dataset(const LazyDataset& dataset) {
  py::object all;
  run_action({"collect()", {dataset.description()}}, [&](Job& job) { all = collect(dataset.build(job)); });
  return all;
}

std::uint64_t count_dataset(const LazyDataset& dataset) {
  std::uint64_t count = 0;
  run_action({"count()", {dataset.description()}}, [&](Job& job) {
    for_each(dataset.build(job), "count", [&](PyObject* /*record*/) { ++count; });
    count = job.context().world.sum(count);
  });
  return count;
}

py::object sum_dataset(const LazyDataset& dataset, const py::object& function) {
  Description action{"sum()", {dataset.description()}};
  if (!function.is_none()) action.functions.push_back(callable(function, "sum"));
  py::object sum = py::int_(0);
  run_action(action, [&](Job& job) {
    const Flow terms =
        function.is_none() ? dataset.build(job) : dataset.build(job).then(Narrow::kMap, function);
    for (const py::handle pair : collect(total(terms))) sum = pair[py::int_(1)];
  });
  return PyBool_Check(sum.ptr()) ? sum + py::int_(0) : sum;
}

void call_for_each(const LazyDataset& dataset, const py::object& function) {
  run_action({"for_each()", {dataset.description()}, {callable(function, "for_each")}}, [&](Job& job) {
    for_each(dataset.build(job), "for_each", UserFunction(job.context().world, function));
  });
}

void bind_dataset_actions(DatasetClass& dataset) {
  dataset
      .def("to_table", &table_of_dataset, py::arg("columns"),
           "A Table with a row for each record. `columns` is a list of names, or a dict of names and types.")
      .def("write", &write_dataset, py::arg("path"), py::arg("columns") = py::none(),
           "Writes to_table(columns) with the options of Table.write(). Without columns, it writes plain "
           "lines.")
      .def(
          "cache",
          [](const LazyDataset& self) {
            return cached(self, [](Job&, const Flow& built) { return cache(built); });
          },
          "Computes the records now and keeps them, in memory or on scratch.")
      .def("collect", &collect_dataset, "All records as a list, on every rank. It is for small datasets.")
      .def("count", &count_dataset, "The number of records, on every rank.")
      .def("sum", &sum_dataset, py::arg("function") = py::none(),
           "The exact sum of function(record), or of the records, on every rank.")
      .def("for_each", &call_for_each, py::arg("function"),
           "Calls function(record) on the rank that has the record.")
      .def("__repr__", [](const LazyDataset& self) {
        return text_from("<Dataset " + show_plan(*self.description()) + ">");
      });
}

}  // namespace

void bind_datasets(py::module_& module, TableClass& table) {
  DatasetClass dataset(module, "Dataset",
                       "Python values, spread over the ranks. Nothing is computed until an action needs it.");
  dataset.attr("__class_getitem__") = imported("builtins", "classmethod")(imported("types", "GenericAlias"));
  bind_descending(module);
  bind_groups(module);
  bind_bad_record(module);
  bind_dataset_sources(module, table);
  bind_narrow_steps(dataset);
  bind_keyed_steps(dataset);
  bind_ordering_steps(dataset);
  bind_dataset_actions(dataset);
}

}  // namespace rankfold::python

// Arrow's PyCapsule interface: https://arrow.apache.org/docs/format/CDataInterface/PyCapsuleInterface.html
#include "rankfold/table/arrow/arrow.h"

#include <fmt/core.h>
#include <unistd.h>

#include "binding/arrow/file_stamp.h"
#include "binding/arrow/numpy.h"
#include "binding/parts.h"
#include "binding/script/digests.h"
#include "binding/script/script.h"

namespace rankfold::python {
namespace {

using SharedBatches = std::shared_ptr<const arrow::Batches>;

template <class Struct>
constexpr const char* kCapsuleName = std::is_same_v<Struct, ArrowSchema>  ? "arrow_schema"
                                     : std::is_same_v<Struct, ArrowArray> ? "arrow_array"
                                                                          : "arrow_array_stream";

template <class Struct>
Struct* struct_in(py::handle capsule) {
  void* const pointer = PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>);
  if (pointer == nullptr) throw py::error_already_set();
  return static_cast<Struct*>(pointer);
}

// It releases the struct, unless a consumer has moved that away.
template <class Struct>
py::capsule capsule_of(arrow::Owned<Struct> owned) {
  auto held = std::make_unique<Struct>();
  py::capsule capsule(held.get(), kCapsuleName<Struct>, [](PyObject* self) {
    const std::unique_ptr<Struct> own(struct_in<Struct>(self));
    const arrow::Owned<Struct> released(own.get());
  });
  *held.release() = owned.give_away();
  return capsule;
}

template <class Struct>
arrow::Owned<Struct> taken_from(py::handle capsule) {
  arrow::Owned<Struct> owned(struct_in<Struct>(capsule));
  if (!owned)
    throw py::value_error("the capsule of Arrow data has been used already. Ask its source for a new one.");
  return owned;
}

arrow::Imported import_own(const std::string& subject, arrow::Batches batches) {
  return {subject, arrow::export_stream(std::make_shared<const arrow::Batches>(std::move(batches)))};
}

arrow::Imported import_stream(const std::string& subject, const py::object& data) {
  auto stream = taken_from<ArrowArrayStream>(data.attr("__arrow_c_stream__")());
  // DuckDB's threads may need the GIL to fill the stream.
  const py::gil_scoped_release released;
  return {subject, std::move(stream)};
}

bool holds_labels(const py::object& level) {
  return py::len(level) > 0 && level.attr("inferred_type").cast<std::string>() != "integer";
}

// The levels of its index become its first columns, but for unnamed integers, which only number the rows.
arrow::Imported import_frame(const std::string& subject, py::object frame) {
  const py::object index = frame.attr("index");
  py::list levels;
  for (int level = 0; const py::handle name : index.attr("names")) {
    const bool is_kept = name.is_none() ? holds_labels(index.attr("get_level_values")(level))
                                        : !frame.attr("columns").contains(name);
    if (is_kept)
      levels.append(name.is_none() ? py::object(py::int_(level)) : py::reinterpret_borrow<py::object>(name));
    ++level;
  }
  if (!levels.empty()) frame = frame.attr("reset_index")(levels);
  // Its own stream needs pyarrow, and takes fewer kinds of column. So that serves only where the data is
  // Arrow's.
  for (const py::handle dtype : frame.attr("dtypes")) {
    if (py::hasattr(dtype, "pyarrow_dtype") && py::hasattr(frame, "__arrow_c_stream__"))
      return import_stream(subject, frame.attr("reset_index")(py::arg("drop") = true));
  }
  return import_own(subject, from_pandas(frame, subject));
}

bool is_imported(const char* module) { return py::module_::import("sys").attr("modules").contains(module); }

bool is_pandas_frame(const py::object& data) {
  return is_imported("pandas") && py::isinstance(data, py::module_::import("pandas").attr("DataFrame"));
}

arrow::Imported import_any(const std::string& subject, const py::object& data) {
  if (is_pandas_frame(data)) return import_frame(subject, data);
  if (py::hasattr(data, "__arrow_c_array__")) {
    const py::tuple capsules = data.attr("__arrow_c_array__")();
    return {subject, *taken_from<ArrowSchema>(capsules[0]), taken_from<ArrowArray>(capsules[1])};
  }
  if (py::hasattr(data, "__arrow_c_stream__")) return import_stream(subject, data);
  if (py::isinstance(data, py::module_::import("collections.abc").attr("Mapping")))
    return import_own(subject, from_numpy(data, subject));
  throw py::type_error(
      fmt::format("{}: got {}, which is no table. Give it something with Arrow's C interface, a pandas "
                  "DataFrame, or a dict of arrays.",
                  subject, Py_TYPE(data.ptr())->tp_name));
}

// What the function of map_batches gets.
class Batch {
 public:
  explicit Batch(SharedBatches rows) : rows_(std::move(rows)) {}

  const SharedBatches& rows() const { return rows_; }

  py::list names() const {
    py::list names;
    for (const arrow::Field& field : rows_->schema.children) names.append(field.name);
    return names;
  }

  py::object column(const py::str& name) {
    if (!arrays_.contains(name)) {
      const py::list all = names();
      const auto count = all.attr("count")(name).cast<std::size_t>();
      if (count != 1) {
        throw py::key_error(fmt::format("the batch has {} column {}. It has {}.",
                                        count == 0 ? "no" : "more than one", std::string(py::repr(name)),
                                        std::string(py::repr(all))));
      }
      arrays_[name] = to_numpy(*rows_, all.attr("index")(name).cast<std::size_t>());
    }
    return arrays_[name];
  }

 private:
  SharedBatches rows_;
  py::dict arrays_;
};

// A table's rows, with the names of the files that they come from.
struct Export {
  SharedBatches batches;
  std::vector<std::string> inputs;
  std::optional<std::uint64_t> stamp;  // Only for DuckDB.
};

Export collect_batches(const LazyTable& table, const char* call) {
  Export made;
  run_action({call, {table.description()}}, [&](Job& job) {
    made.batches = arrow::collect(table.build(job));
    for (const auto& [key, listed] : job.context().listings.all())
      made.inputs.insert(made.inputs.end(), listed.names.begin(), listed.names.end());
  });
  return made;
}

// Each request is an action, but for two cases that get the last export again. No job can run on another
// thread. And DuckDB asks several times a query, on whichever thread is free, so the ranks could not even
// agree on whether the export is current. Each looks at the files and the functions for itself.
//
// `exports` holds its keys weakly.
SharedBatches exported(py::handle exports, const py::object& self) {
  const auto& table = self.cast<const LazyTable&>();
  const auto stamp_of = [&](const Export& made) {
    return stamp_of_files(made.inputs) + digest_for_checkpoint(*table.description());
  };
  if (exports.contains(self)) {
    const Export last = *py::capsule(exports[self]).get_pointer<Export>();
    if (gettid() != getpid() || (last.stamp && last.stamp == stamp_of(last))) return last.batches;
    exports.attr("pop")(self, py::none());
  }
  Export made = collect_batches(table, "__arrow_c_stream__()");
  if (is_imported("duckdb")) made.stamp = stamp_of(made);
  exports[self] = py::capsule(new Export(made), [](void* held) { delete static_cast<Export*>(held); });
  return made.batches;
}

py::object from_arrow(const py::object& data, bool per_rank) {
  if (py::isinstance<LazyTable>(data) && !per_rank) return data;
  const auto imported = std::make_shared<const arrow::Imported>(import_any("from_arrow", data));
  const arrow::Share share = per_rank ? arrow::Share::kPart : arrow::Share::kWhole;
  return py::cast(LazyTable({per_rank ? "from_arrow(per_rank=True)" : "from_arrow()"},
                            [imported, share](Job& job) { return arrow::to_table(job, imported, share); }));
}

// The description keeps `f` alive.
LazyTable map_batches(const LazyTable& table, const py::function& f) {
  return {{"map_batches()", {table.description()}, {f}}, [table, f = py::handle(f)](Job& job) {
            return arrow::map_batches(table.build(job), [f](SharedBatches rows) {
              return import_any("map_batches", f(Batch(std::move(rows))));
            });
          }};
}

void bind_batch(py::module_& module) {
  const py::arg_v any_schema = py::arg("requested_schema") = py::none();
  py::class_<Batch>(module, "Batch", "Consecutive rows of a Table, as the function of map_batches gets them.")
      .def(
          "__len__", [](const Batch& batch) { return batch.rows()->batches[0].length; },
          "The number of rows.")
      .def("__getitem__", &Batch::column, py::arg("name"), "A column, as a read-only NumPy array.")
      .def(
          "__iter__", [](const Batch& batch) { return py::iter(batch.names()); }, "The names of the columns.")
      .def("keys", &Batch::names, "The names of the columns.")
      .def(
          "to_pandas", [](const Batch& batch) { return to_pandas(*batch.rows()); },
          "The rows as a pandas DataFrame.")
      .def(
          "__arrow_c_schema__",
          [](const Batch& batch) { return capsule_of(arrow::export_schema(batch.rows()->schema)); },
          "The names and types of the columns, for Arrow's C interface.")
      .def(
          "__arrow_c_array__",
          [](const Batch& batch, const py::object& /*requested*/) {
            return py::make_tuple(capsule_of(arrow::export_schema(batch.rows()->schema)),
                                  capsule_of(arrow::export_batch(batch.rows(), 0)));
          },
          any_schema, "The rows as a struct array of Arrow's C interface.")
      .def(
          "__arrow_c_stream__",
          [](const Batch& batch, const py::object& /*requested*/) {
            return capsule_of(arrow::export_stream(batch.rows()));
          },
          any_schema, "The rows as a stream of Arrow's C interface.");
}

}  // namespace

void bind_arrow(py::module_& module, TableClass& table) {
  bind_batch(module);
  module.def(
      "from_arrow", &from_arrow, py::arg("data"), py::kw_only(), py::arg("per_rank") = false,
      "A Table of anything with Arrow's C interface, a pandas DataFrame, or a dict of NumPy arrays.\n\n"
      "Every rank passes the same data, which counts once. With per_rank, each passes its own part.");
  table.def("map_batches", &map_batches, py::arg("f"),
            "The rows that f makes of each Batch, in order. It returns anything that from_arrow takes.");
  table.def(
      "to_pandas",
      [](const LazyTable& self) { return to_pandas(*collect_batches(self, "to_pandas()").batches); },
      "Computes the table, and returns all of it on every rank as a pandas DataFrame.");
  // The module keeps it alive. It is made at the first export, since importing weakref slows every start.
  const auto export_of = [module = py::handle(module)](const py::object& self) {
    if (!py::hasattr(module, "_exports"))
      module.attr("_exports") = py::module_::import("weakref").attr("WeakKeyDictionary")();
    return exported(py::object(module.attr("_exports")), self);
  };
  table.def(
      "__arrow_c_stream__",
      [export_of](const py::object& self, const py::object& /*requested*/) {
        return capsule_of(arrow::export_stream(export_of(self)));
      },
      py::arg("requested_schema") = py::none(),
      "Computes the table, and gives all its rows on every rank, for pyarrow, Polars and DuckDB.");
  table.def(
      "__arrow_c_schema__",
      [export_of](const py::object& self) {
        return capsule_of(arrow::export_schema(export_of(self)->schema));
      },
      "The types of __arrow_c_stream__. They depend on all rows, so this computes the table too.");
}

}  // namespace rankfold::python

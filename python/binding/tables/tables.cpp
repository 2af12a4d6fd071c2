// rankfold.read(), and the methods of Table that are no commands.
#include <fmt/core.h>

#include "binding/keywords/options.h"
#include "binding/script/digests.h"
#include "binding/script/script.h"
#include "binding/tables/commands.h"
#include "binding/tables/file_read.h"
#include "binding/tables/values.h"
#include "binding/tables/write_call.h"
#include "rankfold/api/table.h"
#include "rankfold/graph/open_graph.h"

namespace rankfold::python {
namespace {

py::str decoded(std::string_view text) { return to_python(CellType::kText, text); }

Declare declare_reading(FileRead& files) {
  return [&files](Arguments& add) {
    // That offers the format "pages", which the commands on graphs read.
    files.reading.unnamed_format = TableFormat::kEdges;
    add.table(files.reading);
    files.reading.unnamed_format.reset();
    add.where("--where", files.reading.where);
    declare_read_options(add, files.read);
  };
}

void define_read(Definitions& definitions) {
  FileRead unused;
  const Signature signature{.name = "read",
                            .summary = "The table in these files. Nothing is read until an action needs it.",
                            .parameters = {inputs_parameter()},
                            .options = describe_options(declare_reading(unused))};
  definitions.define(signature, [](py::dict& arguments) {
    FileRead files{paths_of(arguments.attr("pop")("inputs"))};
    if (arguments.contains("header") && arguments["header"].is_none()) {
      throw py::type_error(
          "read(): header=None would not mean what it does in pandas. Pass header=False if the first row is "
          "data, or leave it out.");
    }
    const std::string options = set_options("read", declare_reading(files), arguments);
    files.has_split_size = !arguments.attr("get")("split_size").is_none();
    Description description{"read(" + joined_arguments(literal(files.inputs), options) + ")"};
    return py::cast(LazyTable(std::move(description), std::move(files)));
  });
}

void define_write(Definitions& definitions) {
  Settings unused;
  const Signature signature{
      .name = "write",
      .is_method = true,
      .summary = "Computes the table and writes it, whole or not at all.",
      .parameters =
          {{"path", "str | PathLike[str]",
            "Its ending names the format. With {} in it, numbered shards. '-' is standard output."}},
      .options = describe_options([&](Arguments& add) { declare_write_options(add, unused); }),
      .result = "None"};
  definitions.define(signature, [](py::dict& arguments) {
    const py::object self = take_table(arguments, "self", "write");
    const auto& table = self.cast<const LazyTable&>();
    const WriteCall call(arguments.attr("pop")("path"), arguments);
    call.run(table.description(), "", [&](Job& job) { return table.build(job); });
    return py::none();
  });
}

// `rows` itself, which remembers the files that give the same rows.
LazyTable with_files(LazyTable rows, const std::optional<FileRead>& files) {
  if (!files) return rows;
  return {*rows.description(), CachedRead{rows, *files}, rows.description()->caches.lock()};
}

LazyTable with_steps(const LazyTable& table, std::string call, RowStep::Kind kind,
                     std::vector<std::string> texts) {
  Description description{std::move(call), {table.description()}};
  const FileRead* const files = files_behind(table);
  const std::optional<FileRead> more = files != nullptr ? files->with(kind, texts) : std::nullopt;
  if (more && table.built_by<FileRead>() != nullptr) return {std::move(description), *more};
  const auto build = [table, kind, texts = std::move(texts)](Job& job) {
    const Table built = table.build(job);
    if (kind == RowStep::Kind::kLet) return built.let(texts);
    return kind == RowStep::Kind::kWhere ? built.where(texts) : built.filter(texts);
  };
  return with_files({std::move(description), build}, more);
}

LazyTable cache_rows(const LazyTable& table) {
  const auto is_all = std::make_shared<bool>(false);
  LazyTable rows = cached(table, [is_all](Job& /*job*/, const Table& built) {
    *is_all = has_only_rows(built);
    return built.cache();
  });
  const FileRead* const behind = files_behind(table);
  if (behind == nullptr) return rows;
  FileRead files = *behind;
  files.is_cached = files.is_cached || *is_all;
  return with_files(std::move(rows), files);
}

// As NAME=EXPRESSION has it.
std::string protected_name(const std::string& name) {
  if (py::str(name).attr("isidentifier")().cast<bool>()) return name;
  std::string quoted = fmt::format("\"{}\"", name);
  if (find_unquoted(quoted + "=", "=<>!'") != quoted.size())
    throw UsageError(
        fmt::format("let(): {} cannot name a column. Leave out its double quotes.", literal(name)));
  return quoted;
}

LazyTable let_columns(const LazyTable& table, const py::kwargs& expressions) {
  std::vector<std::string> texts;
  std::string arguments;
  for (const auto& [key, value] : expressions) {
    const auto name = key.cast<std::string>();
    const std::string expression = string_of(value, "let(): " + name + "=");
    texts.push_back(protected_name(name) + "=" + expression);
    note_argument(texts.back());
    arguments = joined_arguments(arguments, protected_name(name) + "=" + literal(expression));
  }
  return with_steps(table, "let(" + arguments + ")", RowStep::Kind::kLet, std::move(texts));
}

LazyTable filter_rows(const LazyTable& table, const py::object& expression) {
  if (PyCallable_Check(expression.ptr()) != 0)
    throw py::type_error(
        "filter() of a Table takes an expression, such as 'a > 1'. For a function, use rows().filter().");
  const std::string text = string_of(expression, "filter(): the expression");
  return with_steps(table, "filter(" + literal(text) + ")", RowStep::Kind::kFilter, {text});
}

LazyTable rows_where(const LazyTable& table, const py::args& tests) {
  std::vector<std::string> texts;
  std::string arguments;
  for (const py::handle test : tests)
    arguments = joined_arguments(arguments, literal(texts.emplace_back(string_of(test, "where(): a test"))));
  return with_steps(table, "where(" + arguments + ")", RowStep::Kind::kWhere, std::move(texts));
}

py::list collect_rows(const LazyTable& table) {
  Schema schema;
  Collected<Cells> rows;
  run_action({"collect()", {table.description()}}, [&](Job& job) {
    const WholeTable whole = table.build(job).whole({}, Fidelity::kTypes);
    schema = whole.schema;
    rows = whole.rows.map(whole.cells()).collect();
  });
  const RowMaker make(std::move(schema));
  py::list all;
  for (const Cells& cells : rows) {
    all.append(make(cells));
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return all;
}

void show_rows(const LazyTable& table, const py::object& rows, const py::object& width) {
  PreviewOptions options;
  const auto declare = [&](Arguments& add) {
    add.option("--rows", options.rows, "");
    add.option("--width", options.width, "");
  };
  const std::string arguments =
      set_options("show", declare, py::dict(py::arg("rows") = rows, py::arg("width") = width));
  std::string text;
  run_action({"show(" + arguments + ")", {table.description()}}, [&](Job& job) {
    text = preview(table.build(job), options);
    if (!job.context().world.is_root() || job.is_planning()) text.clear();
  });
  if (!text.empty()) py::print(decoded(text), py::arg("end") = "", py::arg("flush") = true);
}

Schema find_schema(const LazyTable& table) {
  Schema schema;
  run_action({"schema", {table.description()}}, [&](Job& job) { schema = table.build(job).schema(); });
  return schema;
}

py::list column_names(const LazyTable& table) {
  py::list names;
  for (const Column& column : find_schema(table)) names.append(decoded(column.name));
  return names;
}

py::dict column_types(const LazyTable& table) {
  py::dict types;
  for (const Column& column : find_schema(table))
    types[decoded(column.name)] = name_of(python_type_of(column));
  return types;
}

}  // namespace

void bind_tables(py::module_& module, TableClass& table) {
  constexpr PreviewOptions kShown;
  Definitions definitions(module, table);
  definitions.define_commands();
  define_read(definitions);
  define_write(definitions);
  definitions.publish_stubs();
  bind_rows(module);

  table
      .def("let", &let_columns,
           "Adds a computed column for each keyword, in order, as in let(kb='bytes / 1024'). One may replace "
           "a column.")
      .def("filter", &filter_rows, py::arg("expression"), "The rows for which this SQL expression is true.")
      .def("where", &rows_where, "The rows that pass each test 'COLUMN OP VALUE', such as 'bytes > 300'.")
      .def("cache", &cache_rows,
           "Computes the rows now and keeps them with their types, in memory or on scratch.")
      .def("collect", &collect_rows,
           "All rows as a list of named tuples, on every rank. It is for small tables.")
      .def("show", &show_rows, py::arg("rows") = kShown.rows, py::kw_only(), py::arg("width") = kShown.width,
           "Prints the first rows, once. A cell is cut at `width` characters, unless that is 0.")
      .def_property_readonly("columns", &column_names, "The names of the columns. Every rank must ask.")
      .def_property_readonly("schema", &column_types,
                             "Each column's name with its type. Every rank must ask.")
      .def("__repr__",
           [](const LazyTable& self) { return decoded("<Table " + show_plan(*self.description()) + ">"); });
}

}  // namespace rankfold::python

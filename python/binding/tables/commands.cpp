#include "binding/tables/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "binding/keywords/options.h"
#include "binding/tables/file_read.h"
#include "rankfold/cli/table_command.h"

namespace rankfold::python {
namespace {

using Takes = TableFunction::Takes;

py::dict arguments_by_name(const Signature& signature, const std::vector<std::string>& names,
                           const py::args& positional, const py::kwargs& keywords) {
  if (positional.size() > names.size()) {
    const auto named = std::ranges::find_if_not(signature.options, &OptionInfo::is_positional);
    throw py::type_error(
        fmt::format("{}() got too many arguments.{}", signature.name,
                    named == signature.options.end()
                        ? ""
                        : fmt::format(" Name each option, as in {}=.", keyword_of(named->name))));
  }
  py::dict arguments = keywords.attr("copy")();
  for (std::size_t i = 0; i < positional.size(); ++i) {
    if (arguments.contains(names[i]))
      throw py::type_error(fmt::format("{}() got {}= twice.", signature.name, names[i]));
    arguments[names[i].c_str()] = positional[i];
  }
  for (const Signature::Parameter& parameter : signature.parameters) {
    if (!parameter.is_optional && !arguments.contains(parameter.name))
      throw py::type_error(fmt::format("{}() needs {}=. {}", signature.name, parameter.name, parameter.help));
  }
  return arguments;
}

// A command with the options of one call.
class CommandCall {
 public:
  CommandCall(const Command& command, const py::dict& options)
      : name_(keyword_of(command.name)), takes_(command.function->takes) {
    Settings defaults;
    std::map<std::string, const std::string*> paths;
    const auto declare = [&](Arguments& add) {
      call_ = command.function->declare(add);
      paths = add.side_files();
    };
    options_ = set_options(name_, declare, options, &defaults);
    split_size_ = defaults.read.split_size;
    for (const auto& [option, path] : paths) {
      if (!path->empty())
        side_files_.push_back({fmt::format("{}= of {}()", keyword_of(option), name_), *path});
    }
  }

  // `table` is the one that stands for the files, unless the script has named them in this call.
  LazyTable on_files(FileRead files, const std::optional<LazyTable>& table = std::nullopt) const {
    Description description = describe(table || files.inputs.empty() ? "" : literal(files.inputs));
    if (table) description.inputs = {table->description()};
    if (!files.has_split_size) files.read.split_size = split_size_;
    std::optional<LazyTable> cache = files.is_cached && takes_ == Takes::kFilesOrTable ? table : std::nullopt;
    return {std::move(description),
            [call = call_, files = std::move(files), cache = std::move(cache)](Job& job) {
              if (!files.inputs.empty()) job.context().listings.read_as(files.inputs, files.read);
              Operands operands{.files = files.inputs, .reading = files.reading};
              if (cache) operands.tables.push_back(cache->build(job));
              return call(job, operands);
            }};
  }

  LazyTable on_tables(std::vector<LazyTable> tables) const {
    Description description = describe("");
    for (const LazyTable& table : tables) description.inputs.push_back(table.description());
    return {std::move(description), [call = call_, tables = std::move(tables)](Job& job) {
              Operands operands;
              for (const LazyTable& table : tables) operands.tables.push_back(table.build(job));
              return call(job, operands);
            }};
  }

 private:
  // `first` is what comes before the options.
  Description describe(const std::string& first) const {
    return {.call = name_ + "(" + joined_arguments(first, options_) + ")", .side_files = side_files_};
  }

  std::string name_;
  Takes takes_;
  std::string options_;
  TableFunction::Call call_;
  std::uint64_t split_size_;
  std::vector<SideFile> side_files_;
};

bool takes_only_files(Takes takes) { return takes == Takes::kFiles || takes == Takes::kReadFiles; }
bool takes_second_table(Takes takes) { return takes == Takes::kOneOrTwoTables || takes == Takes::kTwoTables; }

bool reads_plain_text(TableOptions reading) {
  if (reading.format == TableFormat::kText) reading.format.reset();
  return reading == TableOptions();
}

LazyTable call_method(const Command& command, py::dict& arguments) {
  const std::string name = keyword_of(command.name);
  const TableFunction& function = *command.function;
  const py::object self = take_table(arguments, "self", name);
  std::vector<LazyTable> tables{self.cast<const LazyTable&>()};
  py::object second = py::none();
  if (function.takes == Takes::kTwoTables ||
      (takes_second_table(function.takes) && !arguments.attr("get")(function.second_table).is_none())) {
    second = take_table(arguments, function.second_table, name);
    tables.push_back(second.cast<const LazyTable&>());
  }
  if (takes_second_table(function.takes)) arguments.attr("pop")(function.second_table, py::none());
  const CommandCall call(command, arguments);

  const FileRead* const files = files_behind(tables[0]);
  if (takes_only_files(function.takes) &&
      (files == nullptr || (function.takes == Takes::kFiles && !reads_plain_text(files->reading)))) {
    throw UsageError(
        fmt::format("{0}() reads whole files, and this table {1}. Write it to a file first, or call "
                    "rankfold.{0}() with the files' names.",
                    name, files == nullptr ? "is computed" : "has options for columns or rows"));
  }
  if (files != nullptr && (takes_only_files(function.takes) || function.takes == Takes::kFilesOrTable))
    return call.on_files(*files, tables[0]);
  return call.on_tables(std::move(tables));
}

LazyTable call_function(const Command& command, py::dict& arguments) {
  FileRead files;
  if (command.function->takes != Takes::kNothing) files.inputs = paths_of(arguments.attr("pop")("inputs"));
  return CommandCall(command, arguments).on_files(std::move(files));
}

Signature signature_of(const Command& command) {
  TableFunction::Call owner_of_variables;
  return {.name = keyword_of(command.name),
          .summary = fmt::format("{}.\n\nAs a command: rankfold {} {}", command.summary, command.name,
                                 command.example),
          .options =
              describe_options([&](Arguments& add) { owner_of_variables = command.function->declare(add); })};
}

}  // namespace

void Definitions::define(const Signature& signature, Body body) {
  std::vector<std::string> names = signature.positional_names();
  if (signature.is_method) names.insert(names.begin(), "self");
  auto call = [signature, names, body = std::move(body)](const py::args& positional,
                                                         const py::kwargs& keywords) {
    py::dict arguments = arguments_by_name(signature, names, positional, keywords);
    return body(arguments);
  };
  py::options only_our_signature;
  only_our_signature.disable_function_signatures();
  const py::handle scope = signature.is_method ? py::handle(table_) : py::handle(module_);
  const py::cpp_function function(std::move(call), py::name(signature.name.c_str()), py::scope(scope),
                                  signature.docstring().c_str());
  scope.attr(signature.name.c_str()) =
      signature.is_method ? py::reinterpret_steal<py::object>(PyInstanceMethod_New(function.ptr()))
                          : py::object(function);
  (signature.is_method ? method_stubs_ : function_stubs_) += signature.stub();
}

void Definitions::define_commands() {
  std::vector<Command> commands = registered_commands();
  std::ranges::sort(commands, {}, &Command::name);
  for (const Command& command : commands) {
    if (command.function == nullptr) continue;
    const Takes takes = command.function->takes;
    const Signature common = signature_of(command);
    if (takes == Takes::kNothing || takes_only_files(takes)) {
      Signature function = common;
      if (takes != Takes::kNothing) function.parameters = {inputs_parameter()};
      define(function,
             [command](py::dict& arguments) { return py::cast(call_function(command, arguments)); });
    }
    if (takes == Takes::kNothing) continue;
    Signature method = common;
    method.is_method = true;
    if (takes_second_table(takes)) {
      method.parameters = {
          {command.function->second_table, "Table",
           takes == Takes::kTwoTables ? "The table RIGHT. This one is LEFT." : "The second table.",
           takes != Takes::kTwoTables}};
    }
    define(method, [command](py::dict& arguments) { return py::cast(call_method(command, arguments)); });
  }
}

void Definitions::publish_stubs() {
  module_.def(
      "_generated_stubs",
      [methods = method_stubs_, functions = function_stubs_] { return py::make_tuple(methods, functions); },
      "The type stubs of the methods of Table, and of the functions, that come from declarations.");
}

Signature::Parameter inputs_parameter() {
  return {"inputs", "str | PathLike[str] | Sequence[str | PathLike[str]]",
          "Files, folders, globs, or '-' for standard input."};
}

py::object take_table(py::dict& arguments, const char* name, const std::string& function) {
  py::object table = arguments.attr("pop")(name, py::none());
  if (py::isinstance<LazyTable>(table)) return table;
  throw py::type_error(fmt::format("{}(): {}= must be a Table, such as rankfold.read() gives, not {}.",
                                   function, name, Py_TYPE(table.ptr())->tp_name));
}

}  // namespace rankfold::python

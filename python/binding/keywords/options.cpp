#include "binding/keywords/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "binding/c_api.h"
#include "rankfold/base/error.h"
#include "rankfold/cli/command_line.h"
#include "rankfold/table/options.h"

namespace rankfold::python {
namespace {

using Texts = std::vector<std::string>;

[[noreturn]] void refuse_type(std::string_view what, std::string_view expected, py::handle value) {
  throw py::type_error(fmt::format("{} must be {}, not {}.", what, expected, Py_TYPE(value.ptr())->tp_name));
}

bool is_path(py::handle value) {
  return PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr()) || py::hasattr(value, "__fspath__");
}

bool is_whole(py::handle value) { return PyIndex_Check(value.ptr()) != 0 && !PyBool_Check(value.ptr()); }

// A set has no order, so the ranks might not agree on one.
bool is_ordered_collection(py::handle value) {
  return py::isinstance<py::iterable>(value) && !PyAnySet_Check(value.ptr()) && !PyDict_Check(value.ptr());
}

// The bytes of a file's name come back as Python had decoded them.
std::string argument_of(py::handle value) {
  py::object text = owned(PyOS_FSPath(value.ptr()));
  if (!PyBytes_Check(text.ptr())) text = text.attr("encode")("utf-8", "surrogateescape");
  auto bytes = text.cast<std::string>();
  if (bytes.find('\0') != std::string::npos) throw py::value_error(literal(bytes) + " holds a zero byte.");
  note_argument(bytes);
  return bytes;
}

std::string digits_of(py::handle whole) { return py::str(whole.attr("__index__")()); }

Texts arguments_of(py::handle values, std::string_view what, std::string_view expected) {
  if (is_path(values)) return {argument_of(values)};
  if (!is_ordered_collection(values)) refuse_type(what, expected, values);
  Texts texts;
  for (const py::handle value : values) {
    if (!is_path(value)) refuse_type(what, expected, value);
    texts.push_back(argument_of(value));
  }
  return texts;
}

// As the command line would give the value. Empty for the default.
Texts words_of(const OptionInfo& option, py::handle value, std::string_view what) {
  if (value.is_none()) return {};
  switch (option.kind) {
    case ValueKind::kFlag: {
      py::detail::make_caster<bool> flag;  // It takes NumPy's too.
      if (!flag.load(value, false)) refuse_type(what, "True or False", value);
      return static_cast<bool>(flag) ? Texts{"true"} : Texts();
    }
    case ValueKind::kWhole:
      if (!is_whole(value)) refuse_type(what, "an int", value);
      return {digits_of(value)};
    case ValueKind::kNumber:
      if (is_whole(value)) return {digits_of(value)};
      if (PyBool_Check(value.ptr()) || !py::hasattr(value, "__float__")) refuse_type(what, "a number", value);
      return {py::repr(value.attr("__float__")())};
    case ValueKind::kTexts:
      return arguments_of(value, what, "a str or a list of them");
    case ValueKind::kParsed:
      if (is_whole(value)) return {digits_of(value)};
      break;
    case ValueKind::kText:
    case ValueKind::kChoice:
      break;
  }
  if (!is_path(value)) refuse_type(what, option.placeholder.starts_with("FILE") ? "a path" : "a str", value);
  return {argument_of(value)};
}

std::string spelled(const OptionInfo& option, const Texts& words) {
  if (option.kind == ValueKind::kFlag) return "True";
  return option.kind == ValueKind::kWhole || option.kind == ValueKind::kNumber ? words.front()
                                                                               : literal(words);
}

bool declares(const std::string& keyword, const Declare& declare) {
  return std::ranges::any_of(describe_options(declare),
                             [&](const OptionInfo& option) { return keyword_of(option.name) == keyword; });
}

// Empty unless it is one of the options that every command has, and that a script gives to another call.
std::string_view home_of(const std::string& keyword) {
  Settings settings;
  TableOptions reading;
  const auto of_reading = [&](Arguments& add) {
    add.where("--where", reading.where);
    add.table(reading);
    declare_read_options(add, settings.read);
  };
  if (declares(keyword, of_reading)) return "read";
  if (keyword == "output" || declares(keyword, [&](Arguments& add) { declare_write_options(add, settings); }))
    return "write";
  return declares(keyword, [&](Arguments& add) { declare_run_options(add, settings); }) ? "configure" : "";
}

[[noreturn]] void refuse_keyword(std::string_view function, const std::string& keyword, const Texts& known) {
  const std::string_view home = home_of(keyword);
  const std::string nearest = nearest_name(keyword, known);
  std::string advice = known.empty() ? "It has none." : fmt::format("It has {}=.", fmt::join(known, "=, "));
  if (!nearest.empty()) advice = fmt::format("Did you mean {}=?", nearest);
  if (!home.empty() && home != function) advice = fmt::format("Give that to {}().", home);
  throw py::type_error(fmt::format("{}() has no option {}=. {}", function, keyword, advice));
}

}  // namespace

std::string set_options(std::string_view function, const Declare& declare, const py::dict& keywords,
                        Settings* defaults) {
  const std::vector<OptionInfo> options = describe_options(declare);
  Texts known;
  for (const OptionInfo& option : options) known.push_back(keyword_of(option.name));
  for (const auto& item : keywords) {
    const auto keyword = item.first.cast<std::string>();
    if (std::ranges::count(known, keyword) == 0) refuse_keyword(function, keyword, known);
  }
  GivenOptions given;
  Texts arguments;
  for (const OptionInfo& option : options) {
    const std::string keyword = keyword_of(option.name);
    const auto words_for = [&](const std::string& name) {
      return words_of(option, keywords.attr("get")(name), fmt::format("{}(): {}=", function, name));
    };
    Texts words = words_for(keyword);
    // header=False is no_header=True, and not the default, which guesses.
    if (option.kind == ValueKind::kFlag && keyword.starts_with("no_")) {
      const std::string opposite = keyword.substr(3);
      if (!keywords.attr("get")(opposite).is_none() && words_for(opposite).empty()) words = {"true"};
    }
    if (words.empty() && option.is_required)
      throw py::type_error(fmt::format("{}() needs {}=. {}.", function, keyword, in_keywords(option.help)));
    if (!words.empty()) arguments.push_back(keyword + "=" + spelled(option, words));
    for (const std::string& word : words) given.emplace_back(option.name, word);
  }
  try {
    Settings declared = give_options(declare, given);
    if (defaults != nullptr) *defaults = std::move(declared);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}(): {}", function, in_keywords(error.what())));
  }
  return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string path_of(py::handle path) {
  if (!is_path(path)) refuse_type("a path", "a str or an os.PathLike", path);
  return argument_of(path);
}

std::vector<std::string> paths_of(py::handle paths) {
  Texts all = arguments_of(paths, "the inputs", "a path or a list of paths");
  if (all.empty()) throw UsageError("the list of inputs is empty. Name a file, a folder or a glob.");
  return all;
}

std::string string_of(py::handle text, std::string_view what) {
  if (!PyUnicode_Check(text.ptr())) refuse_type(what, "a str", text);
  return argument_of(text);
}

}  // namespace rankfold::python

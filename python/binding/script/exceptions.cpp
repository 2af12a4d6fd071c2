#include "binding/script/exceptions.h"

#include <fmt/core.h>

#include <optional>
#include <sstream>

#include "binding/keywords/keywords.h"

namespace rankfold::python {
namespace {

// Followed by the rank, and the exception's number there.
constexpr std::string_view kExceptionMark = "\x01\x02 Python exception ";

// Set once, and owned by the module.
// NOLINTBEGIN(*-avoid-non-const-global-variables)
PyObject* error_class = nullptr;
PyObject* usage_error_class = nullptr;
// NOLINTEND(*-avoid-non-const-global-variables)

// A message may quote bytes of the input.
py::str lenient_text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "backslashreplace");
}

// What `attempt` returns, or None if it raises. A user's exception may do anything when it is copied.
template <class Attempt>
py::object or_none(const Attempt& attempt) {
  try {
    return attempt();
  } catch (const py::error_already_set&) {
    return py::none();
  }
}

py::object pickled_or_none(const py::handle& value) {
  return or_none([&] { return py::module_::import("pickle").attr("dumps")(value); });
}

py::object unpickled_or(const py::handle& bytes, const py::handle& otherwise) {
  try {
    if (!bytes.is_none()) return py::module_::import("pickle").attr("loads")(bytes);
  } catch (const py::error_already_set&) {  // NOLINT(bugprone-empty-catch)
  }
  return py::reinterpret_borrow<py::object>(otherwise);
}

// The pickle, and the text that stands for a value without one.
py::tuple portable(const py::handle& value) {
  return py::make_tuple(pickled_or_none(value), or_none([&] { return py::repr(value); }));
}

py::object from_portable(const py::handle& pair) {
  return unpickled_or(pair[py::int_(0)], pair[py::int_(1)]);
}

py::tuple name_of_class(const py::handle& type) {
  return py::make_tuple(py::str(type.attr("__module__")), type.attr("__qualname__"));
}

// Unlike pickle, this finds a class that a function has defined: the last of that name.
py::object find_subclass(const py::handle& base, const py::handle& name) {
  if (name_of_class(base).equal(name)) return py::reinterpret_borrow<py::object>(base);
  py::object found = py::none();
  for (const py::handle subclass : base.attr("__subclasses__")()) {
    if (py::object match = find_subclass(subclass, name); !match.is_none()) found = std::move(match);
  }
  return found;
}

void add_note(const py::object& exception, const py::str& note) {
  or_none([&] {
    py::list notes(py::getattr(exception, "__notes__", py::list()).attr("copy")());
    notes.append(note);
    exception.attr("__notes__") = notes;
    return notes;
  });
}

py::object pack_exception(const py::object& exception) {
  py::list classes;
  for (const py::handle type : py::type::of(exception).attr("__mro__")) classes.append(name_of_class(type));
  py::list arguments;
  for (const py::handle argument : exception.attr("args")) arguments.append(portable(argument));
  const py::dict attributes;
  for (const auto& [name, value] : py::dict(exception.attr("__dict__"))) attributes[name] = portable(value);
  const py::object frames = py::str("").attr("join")(
      py::module_::import("traceback").attr("format_tb")(exception.attr("__traceback__")));
  return pickled_or_none(py::make_tuple(pickled_or_none(exception), classes, arguments, attributes, frames));
}

// Of the nearest class that this rank has, and without calling its __init__.
py::object blank_exception(const py::handle& classes, const py::tuple& arguments) {
  for (const py::handle name : classes) {
    const py::object type = find_subclass(PyExc_BaseException, name);
    if (type.is_none()) continue;
    py::object blank = or_none([&] { return type.attr("__new__")(type, *arguments); });
    if (!blank.is_none()) return blank;
  }
  return py::handle(PyExc_BaseException)();
}

py::object unpack_exception(const std::string& bytes, int rank) {
  const py::tuple parts = py::module_::import("pickle").attr("loads")(py::bytes(bytes));
  py::list values;
  for (const py::handle argument : parts[2]) values.append(from_portable(argument));
  const py::tuple arguments(values);
  py::object exception = unpickled_or(parts[0], py::none());
  if (PyExceptionInstance_Check(exception.ptr()) == 0) exception = blank_exception(parts[1], arguments);
  // Unpickling passes the arguments to an __init__ that may have expected others.
  PyObject_GenericSetAttr(exception.ptr(), py::str("args").ptr(), arguments.ptr());
  PyErr_Clear();
  for (const auto& [name, value] : py::dict(parts[3]))
    exception.attr("__dict__")[name] = from_portable(value);
  if (py::len(parts[4]) > 0)
    add_note(exception, py::str("Raised on rank {}, at:\n{}").format(rank, parts[4].attr("rstrip")()));
  return exception;
}

}  // namespace

std::string KeptExceptions::keep(const py::error_already_set& error) {
  if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
  kept_.push_back(error.value());
  return fmt::format("{}{} {} ", kExceptionMark, ranks_.rank(), kept_.size() - 1);
}

Error KeptExceptions::translate(const std::exception& error) {
  if (const auto* const raised = dynamic_cast<const py::error_already_set*>(&error))
    return Error(keep(*raised));
  const auto* const builtin = dynamic_cast<const py::builtin_exception*>(&error);
  if (builtin == nullptr) return Error(error.what());
  builtin->set_error();
  return Error(keep(py::error_already_set()));
}

py::object KeptExceptions::share(const Error& error) {
  const std::string_view message = error.what();
  const std::size_t mark = message.rfind(kExceptionMark);
  if (mark == std::string_view::npos) return py::none();
  int rank = -1;
  std::size_t index = 0;
  std::istringstream(std::string(message.substr(mark + kExceptionMark.size()))) >> rank >> index;
  is_witness_ = rank == ranks_.rank() && index < kept_.size();
  if (ranks_.first_rank_with(is_witness_) == ranks_.size()) return py::none();

  // A signal that is still pending would otherwise be raised in the midst of the copying.
  std::optional<py::error_already_set> interrupt;
  if (PyErr_CheckSignals() != 0) interrupt.emplace();
  std::string bytes;
  if (is_witness_ && ranks_.size() > 1) {
    const py::object packed = or_none([&] { return pack_exception(kept_[index]); });
    if (!packed.is_none()) bytes = packed.cast<std::string>();
  }
  ranks_.broadcast(bytes, rank);
  if (interrupt) return interrupt->value();
  if (!is_witness_ && bytes.empty())
    throw Error(fmt::format("rank {} raised an exception that could not be copied to this rank.", rank));
  py::object exception = is_witness_ ? kept_[index] : unpack_exception(bytes, rank);
  std::string_view place = message.substr(0, mark);
  if (place.ends_with(": ")) place.remove_suffix(2);
  if (!place.empty()) add_note(exception, lenient_text(fmt::format("while processing {}", place)));
  return exception;
}

void raise_exception(const py::object& exception) {
  PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
  throw py::error_already_set();
}

void raise_exit(int status) { raise_exception(py::handle(PyExc_SystemExit)(status)); }

void bind_errors(py::module_& module) {
  const auto add = [&](const char* name, const char* help, const py::handle& bases) {
    PyObject* const type =
        PyErr_NewExceptionWithDoc(fmt::format("rankfold.{}", name).c_str(), help, bases.ptr(), nullptr);
    if (type == nullptr) throw py::error_already_set();
    module.add_object(name, type);
    return type;
  };
  error_class = add("Error", "An action has failed. Every rank raises the same one.", PyExc_Exception);
  usage_error_class = add("UsageError", "The script asks for something that cannot be done as it is asked.",
                          py::make_tuple(py::handle(error_class), py::handle(PyExc_ValueError)));
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(error.code() == ExitCode::kUsage ? usage_error_class : error_class,
                      lenient_text(in_keywords(error.what())).ptr());
    }
  });
}

}  // namespace rankfold::python

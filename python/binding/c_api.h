// Python's C API, with owned objects and C++ exceptions.
#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <string_view>

namespace rankfold::python {

namespace py = pybind11;

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_raised() { throw py::error_already_set(); }

[[noreturn, gnu::cold]] inline void throw_python(PyObject* type, const std::string& message) {
  PyErr_SetString(type, message.c_str());
  throw_raised();
}

// Takes over what a function of the C API has returned, or throws what it has raised.
inline py::object owned(PyObject* result) {
  if (result == nullptr) throw_raised();
  return py::reinterpret_steal<py::object>(result);
}

inline py::object borrowed(PyObject* object) { return py::reinterpret_borrow<py::object>(object); }

inline std::string type_name(PyObject* object) { return Py_TYPE(object)->tp_name; }

inline std::string_view view_of_bytes(PyObject* bytes) {
  return {PyBytes_AS_STRING(bytes), static_cast<std::size_t>(PyBytes_GET_SIZE(bytes))};
}

inline std::string_view ascii_of(PyObject* text) {
  return {static_cast<const char*>(PyUnicode_DATA(text)),
          static_cast<std::size_t>(PyUnicode_GET_LENGTH(text))};
}

// These two let lone surrogates through.
inline py::object utf8_of(PyObject* text) {
  return owned(PyUnicode_AsEncodedString(text, "utf-8", "surrogatepass"));
}
inline py::object text_from(std::string_view utf8) {
  return owned(PyUnicode_DecodeUTF8(utf8.data(), std::ssize(utf8), "surrogatepass"));
}

// It lasts as long as `text`. Throws for a lone surrogate, which no table can hold.
inline std::string_view cell_text(const py::object& text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw_raised();
  return {bytes, static_cast<std::size_t>(size)};
}

// Unlike iter(), this runs none of the object's code.
inline bool is_iterable(py::handle value) {
  return Py_TYPE(value.ptr())->tp_iter != nullptr || PySequence_Check(value.ptr()) != 0;
}

// A member of a module. It is never released, so a static variable may hold it.
inline py::handle imported(const char* module, const char* name) {
  return py::object(py::module_::import(module).attr(name)).release();
}

inline py::handle decimal_class() {
  static const py::handle decimal = imported("decimal", "Decimal");
  return decimal;
}

inline constexpr int kPickleProtocol = 4;

// The parts from which pickle would make `value` again, or its name.
inline py::object reduction_of(py::handle value) {
  static const py::handle reducers = imported("copyreg", "dispatch_table");
  const py::object reducer = reducers.attr("get")(py::type::handle_of(value));
  return reducer.is_none() ? value.attr("__reduce_ex__")(kPickleProtocol) : reducer(value);
}

}  // namespace rankfold::python

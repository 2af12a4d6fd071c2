#include "binding/datasets/weight.h"

#include <optional>
#include <unordered_set>
#include <vector>

namespace rankfold::python {
namespace {

// A header, and what the allocator rounds up.
constexpr std::size_t kObjectOverhead = 48;

// Nothing, unless the value is of a common type that holds no others.
std::optional<std::size_t> weight_of_scalar(PyObject* value) {
  if (value == Py_None || PyBool_Check(value)) return 0;
  if (PyFloat_CheckExact(value)) return 32;
  if (PyLong_CheckExact(value)) {
    int overflow = 0;
    PyLong_AsLongLongAndOverflow(value, &overflow);
    return overflow == 0 ? std::optional<std::size_t>(32) : std::nullopt;
  }
  if (PyBytes_CheckExact(value)) return kObjectOverhead + view_of_bytes(value).size();
  if (!PyUnicode_CheckExact(value)) return std::nullopt;
  return kObjectOverhead + 16 + static_cast<std::size_t>(PyUnicode_GET_LENGTH(value) * PyUnicode_KIND(value));
}

// Without what it holds.
std::size_t own_weight(PyObject* value) {
  if (PyTuple_Check(value) || PyList_CheckExact(value))
    return kObjectOverhead + 16 + (sizeof(void*) * static_cast<std::size_t>(Py_SIZE(value)));
  static const py::handle size_of = imported("sys", "getsizeof");
  auto weight = size_of(py::handle(value), kObjectOverhead).cast<std::size_t>();
  // An array does not count memory that it has from another object.
  if (Py_buffer view; PyObject_CheckBuffer(value) != 0) {
    if (PyObject_GetBuffer(value, &view, PyBUF_STRIDES) == 0) {
      weight = std::max(weight, static_cast<std::size_t>(view.len));
      PyBuffer_Release(&view);
    } else {
      PyErr_Clear();
    }
  }
  return weight;
}

struct Weighing {
  std::size_t total = 0;
  std::vector<py::object> waiting;
  std::unordered_set<PyObject*> seen;

  void meet(PyObject* value) {
    if (const std::optional<std::size_t> weight = weight_of_scalar(value)) {
      total += *weight;
      return;
    }
    if (PyType_Check(value) || PyModule_Check(value) || PyFunction_Check(value) || PyCFunction_Check(value))
      return;
    if (Py_REFCNT(value) == 1 || seen.insert(value).second) waiting.push_back(borrowed(value));
  }

  void weigh(PyObject* value) {
    total += own_weight(value);
    if (PyDict_Check(value)) {
      // Its traversal leaves out keys that are strings.
      PyObject* key = nullptr;
      PyObject* item = nullptr;
      for (Py_ssize_t at = 0; PyDict_Next(value, &at, &key, &item) != 0; meet(item)) meet(key);
    } else if (PyObject_IS_GC(value) != 0) {
      const visitproc visit = [](PyObject* held, void* self) {
        static_cast<Weighing*>(self)->meet(held);
        return 0;
      };
      Py_TYPE(value)->tp_traverse(value, visit, this);
    }
  }
};

}  // namespace

std::size_t weight_of(PyObject* value) {
  if (const std::optional<std::size_t> weight = weight_of_scalar(value)) return *weight;
  Weighing weighing;
  weighing.weigh(value);
  while (!weighing.waiting.empty()) {
    const py::object next = std::move(weighing.waiting.back());
    weighing.waiting.pop_back();
    weighing.weigh(next.ptr());
  }
  return weighing.total;
}

}  // namespace rankfold::python

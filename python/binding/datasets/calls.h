// How the loops over records call Python. A record costs too little for pybind11's conversions.
#pragma once

#include <time.h>

#include <algorithm>
#include <array>
#include <utility>

#include "binding/c_api.h"
#include "rankfold/comm/world.h"

namespace rankfold::python {

template <class... Objects>
py::object tuple_of(Objects... items) {
  py::object tuple = owned(PyTuple_New(sizeof...(items)));
  Py_ssize_t index = 0;
  for (py::object* const item : {&items...}) PyTuple_SET_ITEM(tuple.ptr(), index++, item->release().ptr());
  return tuple;
}

// Calls f(item) for each item of an iterable.
template <class F>
void for_each_item(PyObject* iterable, F f) {
  if (PyList_CheckExact(iterable)) {
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(iterable); ++i)
      f(borrowed(PyList_GET_ITEM(iterable, i)).ptr());
    return;
  }
  const py::object iterator = owned(PyObject_GetIter(iterable));
  while (PyObject* const item = PyIter_Next(iterator.ptr())) f(py::reinterpret_steal<py::object>(item).ptr());
  if (PyErr_Occurred() != nullptr) throw_raised();
}

// An exception of a function that works on a batch. The record that is being read is not to blame for it.
class BatchError : public py::error_already_set {
 public:
  explicit BatchError(const py::error_already_set& error) : py::error_already_set(error) {}
};

template <class F>
auto on_batch(F f) {
  try {
    return f();
  } catch (const py::error_already_set& error) {
    throw BatchError(error);
  }
}

// Polls the world between pieces of work that may take nanoseconds or minutes.
class Pulse {
 public:
  explicit Pulse(World& world) : world_(&world) {}

  void beat() {
    if (--left_ == 0) look_at_clock();
  }

 private:
  void look_at_clock() {
    constexpr int kLongestStride = 8;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    const bool has_ticked = now.tv_nsec != last_.tv_nsec || now.tv_sec != last_.tv_sec;
    left_ = stride_ = has_ticked ? 1 : std::min(2 * stride_, kLongestStride);
    last_ = now;
    if (has_ticked) world_->poll();
  }

  World* world_;
  timespec last_{};
  int stride_ = 1;
  int left_ = 1;
};

// A function of the user's.
class UserFunction {
 public:
  UserFunction(World& world, py::object function)
      : function_(std::move(function)), call_(PyVectorcall_Function(function_.ptr())), pulse_(world) {
    if (call_ == nullptr) call_ = PyObject_Vectorcall;
  }

  template <class... Objects>
  py::object operator()(Objects*... arguments) {
    pulse_.beat();
    // A bound method may put its object in the free place.
    std::array<PyObject*, 1 + sizeof...(arguments)> places{nullptr, arguments...};
    return owned(call_(function_.ptr(), places.data() + 1,
                       sizeof...(arguments) | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr));
  }

 private:
  py::object function_;
  vectorcallfunc call_;
  Pulse pulse_;
};

}  // namespace rankfold::python

#include "binding/script/digests.h"

#include <fmt/core.h>

#include <optional>
#include <unordered_map>

#include "binding/c_api.h"
#include "binding/script/own_code.h"
#include "rankfold/base/hash.h"

namespace rankfold::python {
namespace {

constexpr std::string_view kCacheCall = "cache() #";

std::uint64_t chained(std::uint64_t hash, std::uint64_t next) { return scramble(scramble(hash) + next); }

std::uint64_t hash_of_text(const py::handle& text) {
  return hash_bytes(py::str(text).attr("encode")("utf-8", "surrogatepass").cast<std::string_view>());
}

std::uint64_t hash_of_name(const py::handle& named) {
  return chained(hash_of_text(py::getattr(named, "__module__", py::none())),
                 hash_of_text(py::getattr(named, "__qualname__", py::none())));
}

// Goes through a value as pickle would, but a set has no order, and a function is its code and what it sees.
// What is installed is known by its name, and what cannot be pickled by its type.
class ValueHasher {
 public:
  explicit ValueHasher(std::size_t most_values = SIZE_MAX) : values_left_(most_values) {}

  std::uint64_t operator()(const py::handle& value) {
    if (values_left_ == 0) return 0;
    --values_left_;
    PyObject* const object = value.ptr();
    if (value.is_none() || PyBool_Check(object) || PyFloat_CheckExact(object)) return hash_of_text(value) + 1;
    if (PyLong_CheckExact(object)) return hash_of_text(owned(PyNumber_ToBase(object, 16))) + 2;
    if (PyUnicode_CheckExact(object)) return hash_of_text(value);
    if (const auto known = seen_.find(object); known != seen_.end()) return known->second.hash;
    const std::uint64_t type = hash_of_name(py::type::handle_of(value));
    if (depth_ == kDeepest) return type;
    // A value that contains itself finds this. It is held so that no other gets its address.
    seen_[object] = {py::reinterpret_borrow<py::object>(value), type};
    ++depth_;
    std::uint64_t hash = type;
    try {
      hash = chained(type, contents(value));
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception)) throw;
    }
    --depth_;
    return seen_[object].hash = hash;
  }

 private:
  static constexpr int kDeepest = 1000;

  struct Seen {
    py::object value;
    std::uint64_t hash = 0;
  };

  std::uint64_t in_order(const py::handle& items) {
    std::uint64_t hash = 0;
    for (const py::handle item : items) {
      if (values_left_ == 0) break;
      hash = chained(hash, (*this)(item));
    }
    return hash;
  }

  std::uint64_t attributes(const py::handle& value, std::initializer_list<const char*> names) {
    std::uint64_t hash = 0;
    for (const char* const name : names) hash = chained(hash, (*this)(py::getattr(value, name, py::none())));
    return hash;
  }

  std::uint64_t contents(const py::handle& value) {
    PyObject* const object = value.ptr();
    if (PyTuple_CheckExact(object) || PyList_CheckExact(object)) return in_order(value);
    if (PyDict_CheckExact(object) || Py_IS_TYPE(object, &PyDictProxy_Type))
      return chained(in_order(value), in_order(value.attr("values")()));
    if (PyDictViewSet_Check(object) || PyDictValues_Check(object)) return in_order(value);
    if (PyAnySet_Check(object)) {
      std::uint64_t sum = 0;
      for (const py::handle item : value) sum += scramble((*this)(item));
      return sum;
    }
    if (PyCode_Check(object)) return attributes(value, {"co_code", "co_consts", "co_names"});
    if (PyCell_Check(object)) return attributes(value, {"cell_contents"});
    if (PyFunction_Check(object)) return of_function(value);
    if (PyMethod_Check(object)) return attributes(value, {"__func__", "__self__"});
    if (PyModule_Check(object)) return attributes(value, {"__name__"});
    if (PyType_Check(object)) return of_class(value);
    if (const std::optional<std::uint64_t> hash = of_buffer(value)) return *hash;
    // The environment differs in every run, by what the launcher puts there.
    if (value.is(py::module_::import("os").attr("environ"))) return 0;
    // Decorators such as functools.cache and property, which pickle takes by name or not at all.
    const std::uint64_t wrapped = of_wrapped(value);
    try {
      return chained(wrapped, of_reduction(value));
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception)) throw;
      return wrapped;
    }
  }

  std::uint64_t of_wrapped(const py::handle& value) {
    const py::object find = py::module_::import("inspect").attr("getattr_static");
    if (PyObject_TypeCheck(value.ptr(), &PyProperty_Type)) return attributes(value, {"fget"});
    if (!find(value, "__func__", py::none()).is_none()) return attributes(value, {"__func__"});
    return (*this)(find(value, "__wrapped__", py::none()));
  }

  std::uint64_t of_reduction(const py::handle& value) {
    const py::object parts = reduction_of(value);
    if (!py::isinstance<py::tuple>(parts)) return hash_of_text(parts);
    std::uint64_t hash = 0;
    for (const py::handle part : parts)
      hash = chained(hash, PyIter_Check(part.ptr()) != 0 ? in_order(part) : (*this)(part));
    return hash;
  }

  // Spares an array the copy that its reduction would make.
  static std::optional<std::uint64_t> of_buffer(const py::handle& value) {
    const bool is_plain = PyBytes_Check(value.ptr()) || !py::hasattr(value, "__dict__");
    Py_buffer view;
    if (!is_plain || PyObject_GetBuffer(value.ptr(), &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return std::nullopt;
    }
    const std::string_view format = view.format != nullptr ? view.format : "";
    std::uint64_t hash = hash_bytes({static_cast<const char*>(view.buf), static_cast<std::size_t>(view.len)},
                                    hash_bytes(format));
    for (int axis = 0; axis < view.ndim; ++axis)
      hash = chained(hash, static_cast<std::uint64_t>(view.shape[axis]));
    const bool holds_addresses = format.find('O') != std::string_view::npos;
    PyBuffer_Release(&view);
    return holds_addresses ? std::nullopt : std::optional(hash);
  }

  // Adds the globals that `code` reads, and all its names, among which are those of attributes.
  static void add_names(const py::handle& code, py::list& globals, py::list& names) {
    names.attr("extend")(code.attr("co_names"));
    if (py::len(code.attr("co_names")) > 0) {
      for (const py::handle step : py::module_::import("dis").attr("get_instructions")(code)) {
        const auto name = step.attr("opname").cast<std::string>();
        // A module that the function imports may be one whose variables the script has set.
        if (name == "IMPORT_NAME") globals.append(step.attr("argval").attr("partition")(".")[py::int_(0)]);
        if (name == "LOAD_NAME" || (name.starts_with("LOAD_") && name.find("GLOBAL") != std::string::npos))
          globals.append(step.attr("argval"));
      }
    }
    for (const py::handle constant : code.attr("co_consts")) {
      if (PyCode_Check(constant.ptr())) add_names(constant, globals, names);
    }
  }

  // Those of `wanted` that are among a module's variables, and those of `names` in the script's modules
  // there.
  std::uint64_t of_variables(const py::dict& variables, const py::list& wanted, const py::list& names,
                             int modules_left) {
    std::uint64_t hash = 0;
    for (const py::handle name : wanted) {
      if (!variables.contains(name)) continue;
      const py::object value = variables[name];
      hash = chained(hash, (*this)(value));
      if (modules_left > 0 && PyModule_Check(value.ptr()) && is_own_module(value.attr("__dict__")))
        hash = chained(hash, of_variables(value.attr("__dict__"), names, names, modules_left - 1));
    }
    return hash;
  }

  std::uint64_t of_function(const py::handle& function) {
    const std::uint64_t hash = chained(
        hash_of_name(function),
        attributes(function, {"__code__", "__defaults__", "__kwdefaults__", "__closure__", "__dict__"}));
    const py::dict globals = function.attr("__globals__");
    if (!is_own_module(globals)) return hash;
    py::list names;
    py::list read;
    add_names(function.attr("__code__"), read, names);
    return chained(hash, of_variables(globals, read, names, 2));
  }

  std::uint64_t of_class(const py::handle& type) {
    std::uint64_t hash = hash_of_name(type);
    const py::object module = py::module_::import("sys").attr("modules").attr("get")(type.attr("__module__"));
    if (module.is_none() || !is_own_module(module.attr("__dict__"))) return hash;
    for (const auto& [name, member] : py::dict(type.attr("__dict__").attr("copy")())) {
      // Python adds such members as it goes, as pickle does __slotnames__.
      if (PyFunction_Check(member.ptr()) || !py::str(name).cast<std::string>().starts_with("__"))
        hash += chained((*this)(name), (*this)(member));
    }
    return chained(hash, attributes(type, {"__bases__"}));
  }

  std::unordered_map<const PyObject*, Seen> seen_;
  int depth_ = 0;
  std::size_t values_left_;
};

// The calls of a plan, each once however many others read it.
class PlanHasher {
 public:
  enum class Reach : std::uint8_t { kToCaches, kToSources };

  PlanHasher(Reach reach, std::function<std::uint64_t(const py::object&)> of_function)
      : reach_(reach), of_function_(std::move(of_function)) {}

  std::uint64_t of_inputs(const Description& description) {
    std::uint64_t hash = hash_bytes(description.call);
    if (reach_ == Reach::kToCaches && is_cache(description)) return hash;
    for (const auto& input : description.inputs) {
      if (!seen_.contains(input.get())) {
        const std::uint64_t of_input = of_all(*input);
        seen_.emplace(input.get(), of_input);
      }
      hash = chained(hash, seen_.at(input.get()));
    }
    return hash;
  }

  std::uint64_t of_all(const Description& description) {
    std::uint64_t hash = of_inputs(description);
    for (const py::object& function : description.functions) hash = chained(hash, of_function_(function));
    return hash;
  }

 private:
  Reach reach_;
  std::function<std::uint64_t(const py::object&)> of_function_;
  std::unordered_map<const Description*, std::uint64_t> seen_;
};

PlanHasher hasher_for_ranks() {
  return {PlanHasher::Reach::kToCaches, [values = ValueHasher()](const py::object& function) mutable {
            if (PyFunction_Check(function.ptr())) return values(function.attr("__code__"));
            return hash_of_text(py::getattr(function, "__qualname__", py::none()));
          }};
}

}  // namespace

std::uint64_t digest_of_plan(const Description& action) { return hasher_for_ranks().of_inputs(action); }

Description describe_cache(const Description& input) {
  return {fmt::format("{}{:x}", kCacheCall, hasher_for_ranks().of_all(input)),
          {std::make_shared<const Description>(input)}};
}

bool is_cache(const Description& description) { return description.call.starts_with(kCacheCall); }

std::string show_plan(const Description& last, int calls) {
  if (last.inputs.empty()) return last.call;
  if (calls == 0) return "...";
  std::string call = is_cache(last) ? "cache()" : last.call;  // Without its digest.
  if (const std::size_t open = call.find('('); last.inputs.size() > 1 && open != std::string::npos)
    call.insert(open + 1, show_plan(*last.inputs[1], calls / 2) + (call[open + 1] == ')' ? "" : ", "));
  return show_plan(*last.inputs[0], calls - 1) + "." + call;
}

std::uint64_t digest_of_values(const Description& description) {
  constexpr std::size_t kMostValues = 10'000;
  const auto of_function = [](const py::object& function) { return ValueHasher(kMostValues)(function); };
  return PlanHasher(PlanHasher::Reach::kToCaches, of_function).of_all(description);
}

std::uint64_t digest_for_checkpoint(const Description& action) {
  return chained(digest_of_own_files(),
                 PlanHasher(PlanHasher::Reach::kToSources, ValueHasher()).of_all(action));
}

}  // namespace rankfold::python

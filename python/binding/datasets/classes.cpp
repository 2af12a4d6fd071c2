#include "binding/datasets/classes.h"

#include <array>
#include <unordered_map>

#include "rankfold/base/hash.h"

namespace rankfold::python {
namespace {

struct KnownClasses {
  // Each entry holds its class, so that no other can get its address.
  std::unordered_map<PyObject*, std::pair<py::object, ClassInfo>> by_address;
  std::unordered_map<std::uint64_t, py::object> named_tuples;
};

KnownClasses& known_classes() {
  static auto* const known = new KnownClasses;  // It is never destroyed, since Python may have ended by then.
  return *known;
}

// Empty if the subclass of tuple is no named tuple.
std::string name_of_named_tuple(py::handle type) {
  const py::object fields = py::getattr(type, "_fields", py::none());
  if (!PyTuple_Check(fields.ptr())) return "";
  const std::string module = py::str(py::getattr(type, "__module__", py::str("__main__")));
  const std::string names = py::repr(py::make_tuple(module, type.attr("__qualname__"), fields));
  std::string name(sizeof(std::uint64_t), '\0');
  store(name.data(), hash_bytes(names));
  return module == "__main__" || module.starts_with("rankfold") ? name : name + module;
}

ClassInfo examine_class(PyObject* value) {
  const py::handle type = py::type::handle_of(value);
  if (PyTuple_Check(value)) {
    std::string name = name_of_named_tuple(type);
    if (!name.empty()) return {ClassInfo::Kind::kNamedTuple, std::move(name)};
  } else if (type_name(value).starts_with("numpy.") &&
             py::isinstance(value, py::module_::import("numpy").attr("generic"))) {
    const std::string code = py::str(py::handle(value).attr("dtype").attr("char"));
    if (std::string_view("?bBhHiIlLqQefd").find(code) != std::string_view::npos)
      return {ClassInfo::Kind::kNumpyNumber, code};
  }
  return {};
}

// Of several classes with these names, the one that was defined last.
void find_named_tuple(py::handle base, std::string_view name, py::object& found) {
  for (const py::handle type :
       py::handle(reinterpret_cast<PyObject*>(&PyType_Type)).attr("__subclasses__")(base)) {
    if (name_of_named_tuple(type) == name) found = borrowed(type.ptr());
    find_named_tuple(type, name, found);
  }
}

}  // namespace

const ClassInfo& class_info(PyObject* value) {
  constexpr std::size_t kMostClasses = 1024;  // A function may define one for each record.
  KnownClasses& known = known_classes();
  PyObject* const type = py::type::handle_of(value).ptr();
  if (const auto found = known.by_address.find(type); found != known.by_address.end())
    return found->second.second;
  ClassInfo info = examine_class(value);
  if (known.by_address.size() == kMostClasses) known.by_address.clear();
  if (info.kind == ClassInfo::Kind::kNamedTuple)
    known.named_tuples[load<std::uint64_t>(info.name.data())] = borrowed(type);
  return known.by_address.try_emplace(type, borrowed(type), std::move(info)).first->second.second;
}

py::object named_tuple_class(std::string_view name) {
  const auto hash = load<std::uint64_t>(name.data());
  auto& named_tuples = known_classes().named_tuples;
  if (const auto found = named_tuples.find(hash); found != named_tuples.end()) return found->second;
  const py::handle tuple(reinterpret_cast<PyObject*>(&PyTuple_Type));
  py::object type;
  find_named_tuple(tuple, name, type);
  if (!type && name.size() > sizeof hash) {
    py::module_::import(std::string(name.substr(sizeof hash)).c_str());
    find_named_tuple(tuple, name, type);
  }
  if (!type) {
    throw_python(
        PyExc_TypeError,
        "a record is a named tuple whose class this rank does not have. Define the class outside the "
        "functions that are called for each record.");
  }
  return named_tuples[hash] = type;
}

py::handle numpy_class(char code) {
  static std::array<py::handle, 256> classes;
  py::handle& type = classes[static_cast<std::uint8_t>(code)];
  if (!type)
    type = py::object(py::module_::import("numpy").attr("dtype")(py::str(&code, 1)).attr("type")).release();
  return type;
}

void forget_classes() { std::exchange(known_classes(), {}); }

py::object plain_number(PyObject* numpy_number) {
  const char code = class_info(numpy_number).name.front();
  if (code == '?') return py::bool_(PyObject_IsTrue(numpy_number) == 1);
  if (code == 'e' || code == 'f' || code == 'd') return py::float_(PyFloat_AsDouble(numpy_number));
  return owned(PyNumber_Index(numpy_number));
}

bool is_descending(PyObject* value) {
  static const py::handle type = py::type::handle_of<DescendingValue>();
  return py::type::handle_of(value).is(type);
}

void bind_descending(py::module_& module) {
  using Self = DescendingValue;
  py::class_<Self>(module, "Descending", py::is_final(), "In a sort key, reverses the order of `value`.")
      .def(py::init<py::object>(), py::arg("value"))
      .def_readonly("value", &Self::value, "The value whose order is reversed.")
      .def(
          "__eq__", [](const Self& a, const Self& b) { return a.value.equal(b.value); }, py::is_operator())
      .def(
          "__lt__", [](const Self& a, const Self& b) { return b.value < a.value; }, py::is_operator())
      .def("__hash__", [](const Self& self) { return py::hash(self.value); })
      .def("__repr__", [](const Self& self) { return py::str("Descending({!r})").format(self.value); })
      .def("__reduce__",
           [](const Self& self) { return py::make_tuple(py::type::of<Self>(), py::make_tuple(self.value)); });
}

}  // namespace rankfold::python

#include "binding/datasets/groups.h"

#include <exception>
#include <optional>

#include "binding/datasets/flow.h"

namespace rankfold::python {
namespace {

// Reads one group after another.
class GroupReader {
 public:
  GroupReader(Context& context, SortedCursor& cursor, bool has_positions)
      : context_(context),
        cursor_(cursor),
        has_positions_(has_positions),
        ahead_(context.pool),
        pulse_(context.world) {}

  // Begins the group at the cursor. Of keys that are equal but differ in type, it has that of its first
  // value.
  py::object begin() {
    key_.shorten(0);
    key_.append(cursor_.record().key);
    given_ = 0;
    size_.reset();
    std::string_view value = cursor_.record().value;
    return decode_value({key_.view(), TrailingNotes::take(value)});
  }

  // Passes the values that are left, and returns their bytes.
  std::size_t skip() {
    std::size_t bytes = std::exchange(rest_, {}).size() + ahead_.bytes();
    if (!ahead_.empty()) ahead_.clear();
    for (; cursor_.is_at(key_.view()); cursor_.advance()) bytes += cursor_.record().value.size();
    return bytes;
  }

  // Null at the end.
  py::object next() {
    pulse_.beat();
    py::object value;
    if (!size_) {
      if (!cursor_.is_at(key_.view())) return value;
      value = decode_stored(stored_value());
      cursor_.advance();
    } else {
      if (given_ == *size_) return value;
      if (rest_.empty()) {
        page_ = ahead_.pop();
        rest_ = page_.bytes();
      }
      Decoder in(rest_);
      value = decode_stored(decode<Form::kValue, std::string_view>(in));
      rest_ = in.take_rest();
    }
    ++given_;
    return value;
  }

  // To count the values it reads them ahead, into pages that can spill.
  std::uint64_t size() {
    if (size_) return *size_;
    std::uint64_t count = given_;
    page_.set_end(page_.data());
    for (; cursor_.is_at(key_.view()); cursor_.advance(), ++count) {
      const std::string_view value = stored_value();
      const std::size_t bound = kIntegerBound + value.size();
      if (page_.room() < bound) ahead_.push(std::exchange(page_, context_.pool.allocate(bound)));
      page_.set_end(encode<Form::kValue>(page_.end(), value));
    }
    if (!ahead_.empty()) ahead_.push(std::exchange(page_, {}));
    rest_ = page_.bytes();
    return size_.emplace(count);
  }

  std::uint64_t given() const { return given_; }

  // What the engine throws cannot pass through the user's function, which might also catch it. It is thrown
  // again once that has returned.
  template <class Result, class F>
  Result guarded(Result on_failure, F f) {
    try {
      if (!failure_) return f();
    } catch (...) {
      failure_ = std::current_exception();
    }
    PyErr_SetString(PyExc_RuntimeError, "the job has failed, so the group cannot be read any further.");
    return on_failure;
  }
  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::string_view stored_value() const { return value_of_pair(cursor_.record().value, has_positions_); }

  Context& context_;
  SortedCursor& cursor_;
  bool has_positions_;
  ByteString key_;
  std::uint64_t given_ = 0;
  std::exception_ptr failure_;

  // Once the size is known, the values are in `rest_`, which lies in `page_`, and then in `ahead_`.
  std::optional<std::uint64_t> size_;
  std::string_view rest_;
  Page page_;
  Spool ahead_;
  Pulse pulse_;
};

struct GroupObject {
  PyObject head;
  GroupReader* reader;  // Null once the group's turn is over.
};

struct GroupIterator {
  PyObject head;
  GroupObject* group;
  std::uint64_t given;
};

struct GroupTypes {
  PyTypeObject* group = nullptr;
  PyTypeObject* iterator = nullptr;
};

GroupTypes& group_types() {
  static GroupTypes types;
  return types;
}

GroupObject* as_group(PyObject* object) { return reinterpret_cast<GroupObject*>(object); }

// These two raise if they return false.
bool is_in_use(const GroupObject& group) {
  if (group.reader != nullptr) return true;
  PyErr_SetString(
      PyExc_RuntimeError,
      "the values of a group were used after the call that got them, and they have streamed past. "
      "Keep list(values) instead.");
  return false;
}

bool can_go_on_from(const GroupObject& group, std::uint64_t given) {
  if (!is_in_use(group)) return false;
  if (group.reader->given() == given) return true;
  PyErr_SetString(
      PyExc_RuntimeError,
      "the values of a group can be read only once, since they stream. To read them again, begin with "
      "values = list(values).");
  return false;
}

PyObject* iterate_group(PyObject* self) {
  if (!can_go_on_from(*as_group(self), 0)) return nullptr;
  PyObject* const iterator = PyType_GenericAlloc(group_types().iterator, 0);
  if (iterator != nullptr)
    reinterpret_cast<GroupIterator*>(iterator)->group = as_group(borrowed(self).release().ptr());
  return iterator;
}

PyObject* next_of_group(PyObject* self) {
  GroupIterator& iterator = *reinterpret_cast<GroupIterator*>(self);
  if (!can_go_on_from(*iterator.group, iterator.given)) return nullptr;
  GroupReader& reader = *iterator.group->reader;
  PyObject* const value = reader.guarded<PyObject*>(nullptr, [&] { return reader.next().release().ptr(); });
  iterator.given = reader.given();
  return value;
}

Py_ssize_t length_of_group(PyObject* self) {
  if (!is_in_use(*as_group(self))) return -1;
  GroupReader& reader = *as_group(self)->reader;
  return reader.guarded<Py_ssize_t>(-1, [&] { return static_cast<Py_ssize_t>(reader.size()); });
}

int group_is_true(PyObject* /*self*/) { return 1; }

PyObject* refuse_index(PyObject* /*self*/, PyObject* /*index*/) {
  PyErr_SetString(PyExc_TypeError, "the values of a group stream, so they have no index. Use list(values).");
  return nullptr;
}

PyObject* refuse_pickling(PyObject* /*self*/, PyObject* /*unused*/) {
  PyErr_SetString(PyExc_TypeError, "the values of a group stream, so they cannot be kept. Use list(values).");
  return nullptr;
}

// NumPy would otherwise take the group for one object.
PyObject* group_as_array(PyObject* self, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* const dtype = PyTuple_Size(arguments) > 0 ? PyTuple_GetItem(arguments, 0) : Py_None;
  const auto numpy = py::reinterpret_steal<py::object>(PyImport_ImportModule("numpy"));
  return numpy ? PyObject_CallMethod(numpy.ptr(), "array", "NO", PySequence_List(self), dtype) : nullptr;
}

PyObject* refuse_new_group(PyTypeObject* /*type*/, PyObject* /*arguments*/, PyObject* /*keywords*/) {
  PyErr_SetString(PyExc_TypeError, "only group_by_key() makes groups.");
  return nullptr;
}

void free_group_object(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  if (type == group_types().iterator) Py_DECREF(&reinterpret_cast<GroupIterator*>(self)->group->head);
  type->tp_free(self);
  Py_DECREF(type);
}

template <class Pointer>
PyType_Slot slot(int number, Pointer* pointer) {
  return {number, reinterpret_cast<void*>(pointer)};
}

PyTypeObject* make_group_type(const char* name, int size, std::vector<PyType_Slot> slots) {
  slots.insert(slots.end(), {slot(Py_tp_new, refuse_new_group), slot(Py_tp_dealloc, free_group_object), {}});
  PyType_Spec spec{name, size, 0, Py_TPFLAGS_DEFAULT, slots.data()};
  return reinterpret_cast<PyTypeObject*>(owned(PyType_FromSpec(&spec)).release().ptr());
}

}  // namespace

void pass_groups(Context& context, SortedCursor& cursor, bool has_positions, Receiver& next) {
  GroupReader reader(context, cursor, has_positions);
  for (; !cursor.at_end(); reader.skip()) {
    const py::object group = owned(PyType_GenericAlloc(group_types().group, 0));
    const py::object pair = tuple_of(reader.begin(), group);
    as_group(group.ptr())->reader = &reader;
    try {
      next.take(pair.ptr());
    } catch (...) {
      as_group(group.ptr())->reader = nullptr;
      reader.throw_any_failure();
      throw;
    }
    as_group(group.ptr())->reader = nullptr;
    reader.throw_any_failure();
  }
}

bool is_group(PyObject* value) { return Py_TYPE(value) == group_types().group; }

std::size_t unread_bytes_of_group(PyObject* group) { return as_group(group)->reader->skip(); }

void bind_groups(py::module_& module) {
  static std::array<PyMethodDef, 4> methods{
      {{"__reduce__", refuse_pickling, METH_NOARGS, nullptr},
       {"__array__", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(group_as_array)),
        METH_VARARGS | METH_KEYWORDS, nullptr},
       {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, nullptr},
       {}}};
  static std::string doc = "The values of one key. They can be read once, during the call that gets them.";
  GroupTypes& types = group_types();
  types.group = make_group_type("rankfold.Values", sizeof(GroupObject),
                                {slot(Py_tp_iter, iterate_group), slot(Py_mp_length, length_of_group),
                                 slot(Py_nb_bool, group_is_true), slot(Py_mp_subscript, refuse_index),
                                 slot(Py_tp_methods, methods.data()), slot(Py_tp_doc, doc.data())});
  types.iterator =
      make_group_type("rankfold.ValuesIterator", sizeof(GroupIterator),
                      {slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, next_of_group)});
  module.attr("Values") = py::handle(reinterpret_cast<PyObject*>(types.group));
}

}  // namespace rankfold::python

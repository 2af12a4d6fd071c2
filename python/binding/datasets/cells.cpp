#include "binding/datasets/cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "binding/datasets/classes.h"
#include "binding/datasets/encoding.h"
#include "binding/datasets/groups.h"
#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/cell.h"

namespace rankfold::python {
namespace {

py::object digits_of(const py::object& integer) { return owned(PyLong_Type.tp_repr(integer.ptr())); }

// One without a zone is taken to be in UTC.
std::string time_text(py::object time) {
  static const py::handle zone = imported("datetime", "timezone");
  if (!time.attr("utcoffset")().is_none()) time = time.attr("astimezone")(zone.attr("utc"));
  std::string text = py::str(time.attr("isoformat")());
  text.resize(std::min(text.size(), text.find('+')));
  if (text.find('.') != std::string::npos) text.resize(text.find_last_not_of('0') + 1);
  return text + 'Z';
}

// What JSON has for a value that the json module does not know.
py::object stand_in_for_json(const py::object& value) {
  if (is_group(value.ptr())) return py::list(value);
  if (PyAnySet_Check(value.ptr())) {
    ValueEncoder encoder(Purpose::kSortedValue, nullptr);
    std::vector<std::pair<std::string, py::handle>> items;
    for (const py::handle item : value) items.emplace_back(encoder(item.ptr()).ordered, item);
    std::ranges::sort(items, {}, [](const auto& item) -> const std::string& { return item.first; });
    py::list sorted;
    for (const auto& item : items) sorted.append(item.second);
    return sorted;
  }
  if (py::hasattr(value, "tolist")) return value.attr("tolist")();
  const std::optional<CellType> type = CellValue(value.ptr()).type();
  if (!type) return py::none();
  if (type == CellType::kBinary) return value.attr("hex")();
  if (type == CellType::kTime) return py::str(time_text(value));
  if (type != CellType::kNested) return py::str(value);
  throw_python(PyExc_TypeError, "a value of type " + type_name(value.ptr()) +
                                    " cannot be a cell of a table. Map it to numbers, text, lists or dicts.");
}

// Keys are sorted, since the order of a dict that a reduction has made depends on the ranks.
py::object json_text(const py::object& value) {
  static const py::handle encode =
      py::object(imported("json", "JSONEncoder")(py::arg("ensure_ascii") = false, py::arg("sort_keys") = true,
                                                 py::arg("separators") = py::make_tuple(",", ":"),
                                                 py::arg("default") = py::cpp_function(&stand_in_for_json))
                     .attr("encode"))
          .release();
  return encode(value);
}

std::optional<CellType> type_of_rare(const py::object& value) {
  static const py::handle time = imported("datetime", "datetime");
  static const py::handle date = imported("datetime", "date");
  // pandas has a time that is missing, and unequal to itself.
  if (py::isinstance(value, time)) {
    if (owned(PyObject_RichCompare(value.ptr(), value.ptr(), Py_EQ)).is(py::handle(Py_False)))
      return std::nullopt;
    return CellType::kTime;
  }
  if (py::isinstance(value, date)) return CellType::kDate;
  if (!py::isinstance(value, decimal_class())) return CellType::kNested;
  if (value.attr("is_finite")().cast<bool>()) return CellType::kDecimal;
  throw_python(PyExc_ValueError,
               "a Decimal that is not finite cannot be a cell of a table. Map it to None or a float.");
}

}  // namespace

CellValue::CellValue(PyObject* value) : value_(borrowed(value)) {
  if (PyUnicode_Check(value)) {
    type_ = CellType::kText;
  } else if (PyBool_Check(value)) {
    type_ = CellType::kBoolean;
  } else if (PyLong_Check(value)) {
    int overflow = 0;
    PyLong_AsLongLongAndOverflow(value, &overflow);
    type_ = overflow == 0 ? CellType::kInteger : CellType::kDecimal;
  } else if (PyFloat_Check(value)) {
    type_ = CellType::kDouble;
  } else if (PyBytes_Check(value) || PyByteArray_Check(value)) {
    type_ = CellType::kBinary;
  } else if (value == Py_None) {
    type_ = std::nullopt;
  } else if (class_info(value).kind == ClassInfo::Kind::kNumpyNumber) {
    *this = CellValue(plain_number(value).ptr());
  } else {
    type_ = type_of_rare(value_);
  }
}

bool CellValue::is_long_integer() const {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  if (type_ != CellType::kInteger) return false;
  const std::int64_t number = PyLong_AsLongLong(value_.ptr());
  return number > kLargestExact || number < -kLargestExact;
}

bool CellValue::fits(CellType column) const {
  if (!type_ || type_ == column || column == CellType::kNested) return true;
  return type_ == CellType::kInteger && (column == CellType::kDouble || column == CellType::kDecimal);
}

void CellValue::write(RowWriter& row, CellType column) const {
  if (!type_) return row.null();
  switch (*type_) {
    case CellType::kText:
      return row.text(cell_text(value_));
    case CellType::kInteger: {
      const std::int64_t number = PyLong_AsLongLong(value_.ptr());
      if (column == CellType::kDecimal) return row.number(std::to_string(number));
      return column == CellType::kDouble ? row.real(static_cast<double>(number)) : row.integer(number);
    }
    case CellType::kDecimal:
      return row.number(cell_text(PyLong_Check(value_.ptr()) ? digits_of(value_) : py::str(value_)));
    case CellType::kDouble:
      return row.real(PyFloat_AS_DOUBLE(value_.ptr()));
    case CellType::kBoolean:
      return row.boolean(value_.ptr() == Py_True);
    case CellType::kDate:
      return row.spelled(*type_, cell_text(value_.attr("isoformat")()));
    case CellType::kTime:
      return row.spelled(*type_, time_text(value_));
    case CellType::kBinary:
      return row.spelled(*type_, cell_text(value_.attr("hex")()));
    case CellType::kNested:
      return write_cell(row, *type_, cell_text(json_text(value_)));
  }
}

RecordCells::RecordCells(const std::vector<std::string>& names) {
  for (const std::string& name : names) names_.push_back(text_from(name));
}

const std::vector<CellValue>& RecordCells::operator()(PyObject* record) {
  cells_.clear();
  const bool has_members = PyTuple_Check(record) || (PyList_Check(record) && names_.size() > 1);
  if (has_members && !names_.empty() && Py_SIZE(record) == std::ssize(names_)) {
    for (Py_ssize_t i = 0; i < Py_SIZE(record); ++i) cells_.emplace_back(PySequence_Fast_GET_ITEM(record, i));
  } else if (PyDict_Check(record) && !names_.empty()) {
    for (const py::object& name : names_) {
      PyObject* const value = PyDict_GetItem(record, name.ptr());
      cells_.emplace_back(value != nullptr ? value : Py_None);
    }
  } else {
    add_flattened(has_members ? owned(PySequence_Tuple(record)).ptr() : record, 0);
  }
  if (names_.empty() && cells_.empty()) cells_.emplace_back(Py_None);
  if (!names_.empty() && cells_.size() != names_.size()) {
    throw_python(PyExc_ValueError,
                 fmt::format("the number of columns is {}, but a record has {} cell{}. Name each cell.",
                             names_.size(), cells_.size(), cells_.size() == 1 ? "" : "s"));
  }
  return cells_;
}

void RecordCells::add_flattened(PyObject* value, int depth) {
  constexpr int kDeepestFlattened = 100;
  if (!PyTuple_Check(value) || depth == kDeepestFlattened) {
    cells_.emplace_back(value);
    return;
  }
  for (Py_ssize_t i = 0; i < Py_SIZE(value); ++i)
    add_flattened(PySequence_Fast_GET_ITEM(value, i), depth + 1);
}

}  // namespace rankfold::python

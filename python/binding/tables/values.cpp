#include "binding/tables/values.h"

// After Python.h.
#include <datetime.h>
#include <fmt/core.h>

#include <charconv>

#include "binding/c_api.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/row.h"
#include "rankfold/table/row_cells.h"

namespace rankfold::python {
namespace {

py::object str_of(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

py::object decimal_of(std::string_view cell) {
  if (!is_packed_decimal(cell)) return decimal_class()(str_of(cell));
  return decimal_class()(fmt::format("{}e-{}", load<std::int64_t>(cell.data()),
                                     load<std::uint8_t>(cell.data() + sizeof(std::int64_t))));
}

py::object date_or_time_of(CellType type, std::string_view cell) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw py::error_already_set();
  const auto part = [&](std::size_t first, std::size_t size) {
    int number = 0;
    for (const char digit : cell.substr(first, size)) number = (10 * number) + (digit - '0');
    return number;
  };
  if (cell.find('-') != 4 || cell.starts_with("0000")) {
    throw Error(
        fmt::format("{} is outside Python's years, which are 1 to 9999. Give its column the type text with "
                    "--types, or leave out such rows with --filter.",
                    cell));
  }
  if (type == CellType::kDate) return owned(PyDate_FromDate(part(0, 4), part(5, 2), part(8, 2)));
  int microseconds = 0;
  for (std::size_t at = 20; at < 26; ++at)
    microseconds = (10 * microseconds) + (at + 1 < cell.size() ? cell[at] - '0' : 0);
  return owned(PyDateTimeAPI->DateTime_FromDateAndTime(part(0, 4), part(5, 2), part(8, 2), part(11, 2),
                                                       part(14, 2), part(17, 2), microseconds,
                                                       PyDateTime_TimeZone_UTC, PyDateTimeAPI->DateTimeType));
}

py::object bytes_from(std::string_view hexadecimal) {
  std::string bytes(hexadecimal.size() / 2, '\0');
  const auto digit = [&](std::size_t at) {
    return (hexadecimal[at] & 0xF) + (hexadecimal[at] > '9' ? 9 : 0);
  };
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<char>((digit(2 * i) << 4) | digit((2 * i) + 1));
  return py::bytes(bytes);
}

// Plain strings and integers are most of JSONL, and are spared Python's parser.
py::object nested_of(std::string_view json) {
  if (json.starts_with('"') && json.find('\\') == std::string_view::npos)
    return str_of(json.substr(1, json.size() - 2));
  std::int64_t integer = 0;
  const char* const end = json.data() + json.size();
  if (const auto read = std::from_chars(json.data(), end, integer); read.ptr == end && read.ec == std::errc())
    return py::int_(integer);
  static const py::handle loads = imported("json", "loads");
  return loads(str_of(json));
}

// The value that a key's text stands for.
py::object key_of(const Column& column, std::string_view text) {
  const CellType type = python_type_of(column);
  if (text.empty() || text == kMissingText) return py::none();
  if (type == CellType::kDouble && (text == "nan" || text == "-0" || text.ends_with("inf")))
    return py::float_(str_of(text));
  RowBatch room;
  try {
    return to_python(type, read_cell(type, text, {column.name, column.origin.numbers, plain_times()}, room));
  } catch (const BadRecord&) {
    return str_of(text);  // As in Parquet, a key that has not its column's type stays text.
  }
}

py::object new_row(py::handle type, const py::tuple& values) {
  return owned(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()), py::make_tuple(values).ptr(),
                                   nullptr));
}

py::object make_row_type(const py::tuple& names) {
  py::object type =
      py::module_::import("collections")
          .attr("namedtuple")("Row", names, py::arg("rename") = true, py::arg("module") = "rankfold");
  // namedtuple() has named a field that is no identifier by its position, as in _2.
  const py::tuple fields = type.attr("_fields");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const py::object name = names[i];
    const bool is_special =
        name.attr("startswith")("__").cast<bool>() && name.attr("endswith")("__").cast<bool>();
    if (!is_special && !py::hasattr(type, name)) py::setattr(type, name, type.attr(fields[i]));
  }
  const auto method = [&](const char* name, auto function) {
    type.attr(name) = py::cpp_function(function, py::name(name), py::is_method(type));
  };
  method("__reduce__", [](const py::object& row) {
    static const py::handle remake = imported("rankfold._engine", "_row");
    return py::make_tuple(remake, py::make_tuple(row.attr("_fields"), owned(PySequence_Tuple(row.ptr()))));
  });
  if (fields.equal(names)) return type;
  type.attr("_fields") = names;
  method("__repr__", [](const py::tuple& row) {
    py::list parts;
    const py::tuple all = row.attr("_fields");
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool is_bare = all[i].attr("isidentifier")().cast<bool>();
      parts.append(py::str(is_bare ? "{}={!r}" : "{!r}={!r}").format(all[i], row[i]));
    }
    return py::str("Row({})").format(py::str(", ").attr("join")(parts));
  });
  return type;
}

py::object row_type_of(const py::tuple& names) {
  static const py::handle known = py::dict().release();
  if (!known.contains(names)) known[names] = make_row_type(names);
  return known[names];
}

}  // namespace

py::object to_python(CellType type, std::string_view cell) {
  if (cell == missing_cell(type)) return py::none();
  switch (type) {
    case CellType::kText:
      return str_of(cell);
    case CellType::kInteger:
      return cell.size() == sizeof(std::int64_t) ? py::int_(load<std::int64_t>(cell.data()))
                                                 : py::int_(load<std::uint64_t>(cell.data()));
    case CellType::kDouble:
      return py::float_(cell.size() == sizeof(double) ? load<double>(cell.data())
                                                      : static_cast<double>(load<float>(cell.data())));
    case CellType::kDecimal:
      return decimal_of(cell);
    case CellType::kBoolean:
      return py::bool_(cell == "true");
    case CellType::kDate:
    case CellType::kTime:
      return date_or_time_of(type, cell);
    case CellType::kBinary:
      return bytes_from(cell);
    case CellType::kNested:
      break;
  }
  return nested_of(cell);
}

CellType python_type_of(const Column& column) {
  const CellType origin = column.origin.type.value_or(CellType::kText);
  return column.type == CellType::kText && origin != CellType::kNested ? origin : column.type;
}

RowMaker::RowMaker(Schema schema) : schema_(std::move(schema)) {
  const py::tuple names(schema_.size());
  for (std::size_t i = 0; i < schema_.size(); ++i) names[i] = str_of(schema_[i].name);
  type_ = row_type_of(names).ptr();
}

py::object RowMaker::operator()(std::span<const std::string_view> cells) const {
  return (*this)(Cells(cells));
}

py::object RowMaker::operator()(const Cells& cells) const {
  const py::tuple values(schema_.size());
  std::size_t place = 0;
  cells.for_each([&](std::string_view cell) {
    const Column& column = schema_[place];
    py::object value =
        python_type_of(column) == column.type ? to_python(column.type, cell) : key_of(column, cell);
    PyTuple_SET_ITEM(values.ptr(), static_cast<Py_ssize_t>(place++), value.release().ptr());
  });
  return new_row(type_, values);
}

void bind_rows(py::module_& module) {
  // A function of pybind11 cannot be pickled by its name, but a class can.
  const auto make = [](const py::object& /*cls*/, const py::tuple& names, const py::tuple& values) {
    return new_row(row_type_of(names), values);
  };
  const py::dict members(py::arg("__new__") = py::staticmethod(py::cpp_function(make)),
                         py::arg("__module__") = module.attr("__name__"),
                         py::arg("__doc__") = "Makes a pickled row again.");
  module.attr("_row") = py::handle(reinterpret_cast<PyObject*>(&PyType_Type))("_row", py::tuple(), members);
}

}  // namespace rankfold::python

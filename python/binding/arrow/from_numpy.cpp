#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include "binding/arrow/numpy.h"
#include "binding/c_api.h"
#include "rankfold/base/error.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/ascii.h"

namespace rankfold::python {
namespace {

using namespace py::literals;

// Finds the types of Python's values.
class ValueTypes {
 public:
  ValueTypes() {
    const py::dict modules = py::module_::import("sys").attr("modules");
    if (modules.contains("pandas")) {
      not_available_ = modules["pandas"].attr("NA");
      not_a_time_ = modules["pandas"].attr("NaT");
    }
  }

  // Nothing if it is missing. NumPy's scalars are replaced by Python's.
  std::optional<CellType> of(py::object& value) const {
    if (PyUnicode_Check(value.ptr())) return CellType::kText;
    if (py::isinstance(value, numpy_scalar_))
      value = py::isinstance(value, numpy_time_) ? value.attr("astype")("datetime64[us]").attr("item")()
                                                 : value.attr("item")();
    PyObject* const held = value.ptr();
    if (value.is_none() || value.is(not_available_) || value.is(not_a_time_) || value.is(masked_))
      return std::nullopt;
    if (PyFloat_Check(held))
      return std::isnan(PyFloat_AS_DOUBLE(held)) ? std::nullopt : std::optional(CellType::kDouble);
    if (PyLong_Check(held)) return PyBool_Check(held) ? CellType::kBoolean : CellType::kInteger;
    if (PyBytes_Check(held)) return CellType::kBinary;
    if (py::isinstance(value, date_)) return py::isinstance(value, time_) ? CellType::kTime : CellType::kDate;
    return py::isinstance(value, decimal_) ? CellType::kDecimal : CellType::kNested;
  }

 private:
  py::object numpy_scalar_ = py::module_::import("numpy").attr("generic");
  py::object numpy_time_ = py::module_::import("numpy").attr("datetime64");
  py::object masked_ = py::module_::import("numpy.ma").attr("masked");
  py::object date_ = py::module_::import("datetime").attr("date");
  py::object time_ = py::module_::import("datetime").attr("datetime");
  py::object decimal_ = py::module_::import("decimal").attr("Decimal");
  py::object not_available_ = py::none();
  py::object not_a_time_ = py::none();
};

CellType common_type(CellType a, CellType b) {
  const auto is_either = [&](CellType type) { return a == type || b == type; };
  if (a == b) return a;
  if (is_either(CellType::kInteger) && is_either(CellType::kDouble)) return CellType::kDouble;
  return is_either(CellType::kInteger) && is_either(CellType::kDecimal) ? CellType::kDecimal
                                                                        : CellType::kNested;
}

// Fills one column.
class ColumnFiller {
 public:
  ColumnFiller(const std::string& subject, arrow::Field& field, arrow::Array& array)
      : subject_(fmt::format("{}: column {}", subject, excerpt(field.name))), field_(field), array_(array) {}

  // A Series, an array, or any other sequence.
  void fill(const py::object& column) {
    if (py::hasattr(column, "isna") && py::hasattr(column, "to_numpy")) return fill_series(column);
    if (py::isinstance<py::str>(column) || py::isinstance<py::bytes>(column) ||
        !PySequence_Check(column.ptr()))
      refuse("is not an array or a list. Give it a value for each row");
    if (!py::hasattr(column, "__array__")) return fill_objects(column);
    const py::object array = numpy_.attr("asanyarray")(column);
    const auto dimensions = array.attr("ndim").cast<int>();
    if (dimensions == 0) refuse("is not an array or a list. Give it a value for each row");
    if (dimensions > 1) return fill_objects(array.attr("tolist")());
    fill_array(array, numpy_.attr("ma").attr("getmaskarray")(array));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(fmt::format("{} {}.", subject_, cause));
  }

  // As in pandas itself, NaN is missing.
  void fill_series(const py::object& series) {
    const py::object missing = series.attr("isna")();
    py::object values = py::getattr(series, "values", series);
    const py::object plain = py::getattr(series.attr("dtype"), "numpy_dtype", py::none());
    if (!plain.is_none() &&
        std::string_view("biuf").find(plain.attr("kind").cast<std::string>()) != std::string_view::npos) {
      values = series.attr("to_numpy")("dtype"_a = plain, "na_value"_a = 0);
    } else if (!py::isinstance(values, numpy_.attr("ndarray"))) {
      values = series.attr("to_numpy")("dtype"_a = "object");
    }
    fill_array(values, missing);
  }

  void fill_array(const py::object& array, py::object missing) {
    const py::object dtype = array.attr("dtype");
    const char kind = dtype.attr("kind").cast<std::string>()[0];
    const auto width = dtype.attr("itemsize").cast<std::size_t>();
    const auto power = static_cast<std::size_t>(std::countr_zero(width));
    py::object values = numpy_.attr("asarray")(array);
    if (kind == 'b') {
      field_.format = "b";
      values = numpy_.attr("packbits")(values, "bitorder"_a = "little");
    } else if (kind == 'i' || kind == 'u') {
      field_.format = (kind == 'i' ? "csil" : "CSIL")[power];
    } else if (kind == 'f' && width <= sizeof(double)) {
      field_.format = "efg"[power - 1];
    } else if (kind == 'M' || kind == 'm') {
      missing = missing | numpy_.attr("isnat")(values);
      values = as_ticks(values, kind);
    } else if (std::string_view("OUST").find(kind) != std::string_view::npos) {
      fill_objects(array.attr("tolist")());
      if (field_.format == "n" && kind != 'O')
        fill_as(kind == 'S' ? CellType::kBinary : CellType::kText, std::vector<py::object>(array_.length));
      return;
    } else {
      refuse(fmt::format(
          "has the NumPy type {}, which no cell can hold. Cast the column to another type, or leave it out",
          std::string(py::str(dtype))));
    }
    array_.length = py::len(array);
    array_.nulls = numpy_.attr("count_nonzero")(missing).cast<std::size_t>();
    if (array_.nulls > 0)
      copy(numpy_.attr("packbits")(~numpy_.attr("asarray")(missing), "bitorder"_a = "little"),
           array_.validity);
    copy(values, array_.values);
  }

  // Sets the format, in the coarsest unit that holds the values.
  py::object as_ticks(const py::object& values, char kind) {
    const py::tuple step = numpy_.attr("datetime_data")(values.attr("dtype"));
    auto unit = step[0].cast<std::string>();
    if (kind == 'M' && (unit == "Y" || unit == "M" || unit == "W" || unit == "D")) {
      field_.format = "tdD";
      const py::object days = values.attr("astype")("M8[D]").attr("view")("int64");
      return days.attr("clip")(INT32_MIN, INT32_MAX).attr("astype")("int32");
    }
    if (unit != "ms" && unit != "us") unit = unit.size() == 2 ? "ns" : "s";
    field_.format = kind == 'M' ? fmt::format("ts{}:", unit[0]) : fmt::format("tD{}", unit[0]);
    return values.attr("astype")(fmt::format("{}8[{}]", kind, unit));
  }

  void copy(const py::object& values, arrow::Bytes& bytes) const {
    const py::object plain =
        numpy_.attr("ascontiguousarray")(values, values.attr("dtype").attr("newbyteorder")("="));
    bytes.append({data_of_array(plain), plain.attr("nbytes").cast<std::size_t>()});
  }

  void fill_objects(const py::object& sequence) {
    const ValueTypes types;
    std::vector<py::object> values;
    std::optional<CellType> common;
    for (const py::handle item : sequence) {
      auto value = py::reinterpret_borrow<py::object>(item);
      const std::optional<CellType> type = types.of(value);
      if (type) common = common_type(common.value_or(*type), *type);
      values.push_back(type ? std::move(value) : py::object());
    }
    if (common) return fill_as(*common, values);
    field_.format = "n";
    array_.length = array_.nulls = values.size();
  }

  // A missing value is a null object.
  void fill_as(CellType type, const std::vector<py::object>& values) {
    array_ = {};
    field_.format = type == CellType::kDouble ? "g" : type == CellType::kBinary ? "Z" : "U";
    if (type == CellType::kNested) {
      field_.extension = arrow::kJsonExtension;
    } else if (field_.format == "U" && type != CellType::kText) {
      field_.extension = fmt::format("{}{}", arrow::kSpelledExtension, name_of(type));
    }
    const py::object spell = speller(type);
    if (type != CellType::kDouble) array_.offsets.push(std::uint64_t{0});
    for (const py::object& value : values) {
      if (type == CellType::kDouble) {
        array_.values.push(value ? value.cast<double>() : 0.0);
      } else {
        if (value) add_bytes(spell, value);
        array_.offsets.push(std::uint64_t{array_.values.size()});
      }
      array_.add_slot(static_cast<bool>(value));
    }
  }

  // A function from a value to its text, unless it needs none.
  static py::object speller(CellType type) {
    if (type == CellType::kText || type == CellType::kBinary) return {};
    if (type == CellType::kTime) return py::module_::import("operator").attr("methodcaller")("isoformat");
    if (type != CellType::kNested) return py::module_::import("builtins").attr("format");
    const py::object as_lists = py::module_::import("operator").attr("methodcaller")("tolist");
    return py::module_::import("json")
        .attr("JSONEncoder")("ensure_ascii"_a = false, "separators"_a = py::make_tuple(",", ":"),
                             "default"_a = as_lists)
        .attr("encode");
  }

  void add_bytes(const py::object& spell, const py::object& value) {
    try {
      const py::object text = spell ? spell(value) : value;
      array_.values.append(PyBytes_Check(text.ptr()) ? view_of_bytes(text.ptr()) : cell_text(text));
    } catch (const py::error_already_set& error) {
      if (error.matches(PyExc_UnicodeEncodeError))
        refuse(fmt::format("has text that is not UTF-8 in row {}. Repair it, or make the column bytes",
                           array_.length + 1));
      if (!error.matches(PyExc_AttributeError) && !error.matches(PyExc_TypeError)) throw;
      refuse(fmt::format("has {} in row {}, which JSON cannot hold. Give all its values one plain type",
                         excerpt(std::string(py::repr(value))), array_.length + 1));
    }
  }

  py::module_ numpy_ = py::module_::import("numpy");
  std::string subject_;
  arrow::Field& field_;
  arrow::Array& array_;
};

// Each item is a name and a column.
arrow::Batches batches_of(const py::object& items, const std::string& subject) {
  arrow::Batches table;
  arrow::Array& batch = table.batches.emplace_back();
  for (const py::handle item : items) {
    const auto pair = py::reinterpret_borrow<py::tuple>(item);
    arrow::Field& field = table.schema.children.emplace_back(arrow::Field{.name = py::str(pair[0])});
    arrow::Array& array = batch.children.emplace_back();
    ColumnFiller(subject, field, array).fill(pair[1]);
    batch.length = batch.children[0].length;
    if (array.length != batch.length) {
      throw Error(fmt::format(
          "{}: column {} has {} values, and column {} has {}. Give all columns one length.", subject,
          excerpt(table.schema.children[0].name), batch.length, excerpt(field.name), array.length));
    }
  }
  return table;
}

}  // namespace

arrow::Batches from_numpy(const py::object& columns, const std::string& subject) {
  py::list items;
  for (const py::handle name : columns.attr("keys")()) items.append(py::make_tuple(name, columns[name]));
  return batches_of(items, subject);
}

arrow::Batches from_pandas(const py::object& frame, const std::string& subject) {
  return batches_of(frame.attr("items")(), subject);
}

}  // namespace rankfold::python

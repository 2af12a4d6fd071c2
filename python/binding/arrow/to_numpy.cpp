#include <fmt/format.h>

#include <cstdlib>
#include <limits>

#include "binding/arrow/numpy.h"
#include "binding/c_api.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold::python {
namespace {

using arrow::Array;
using arrow::Field;
using namespace py::literals;

bool is_decimal(const Field& field) { return field.format.starts_with("d:"); }
// A double would change such numbers, which are mostly identifiers.
bool is_long_integer(const Field& field) { return field.format == "d:38,0"; }

std::string digits_at(const Field& field, const Array& array, std::size_t index) {
  return fmt::format("{}e-{}", array.values.at<__int128_t>(index), field.scale);
}

double nearest_double(const Field& field, const Array& array, std::size_t index) {
  constexpr __int128_t kLargestExact = __int128_t{1} << std::numeric_limits<double>::digits;
  const auto coefficient = array.values.at<__int128_t>(index);
  const auto scale = static_cast<std::size_t>(field.scale);
  if (coefficient <= kLargestExact && coefficient >= -kLargestExact && scale < kPowersOfTen.size())
    return static_cast<double>(static_cast<std::int64_t>(coefficient)) /
           static_cast<double>(kPowersOfTen[scale]);
  return PyOS_string_to_double(digits_at(field, array, index).c_str(), nullptr, nullptr);
}

// For the columns that NumPy holds as objects, and what is inside them.
class ObjectMaker {
 public:
  py::object at(const Field& field, const Array& array, std::size_t index) const {
    if (!array.is_valid(index)) return py::none();
    if (array.offsets.size() > 0) return sequence_at(field, array, index);
    if (field.format == "+s") {
      py::dict members;
      for (std::size_t i = 0; i < field.children.size(); ++i)
        members[py::str(field.children[i].name)] = at(field.children[i], array.children[i], index);
      return members;
    }
    if (field.format == "b") return py::bool_(array.values.bit(index));
    if (field.format == "l") return py::int_(array.values.at<std::int64_t>(index));
    if (field.format == "L") return py::int_(array.values.at<std::uint64_t>(index));
    if (field.format == "g") return py::float_(array.values.at<double>(index));
    if (field.scale > 0) return py::float_(nearest_double(field, array, index));
    return py::module_::import("decimal").attr("Decimal")(digits_at(field, array, index));
  }

 private:
  py::object sequence_at(const Field& field, const Array& array, std::size_t index) const {
    const std::size_t first = array.offsets.at<std::uint32_t>(index);
    const std::size_t size = array.offsets.at<std::uint32_t>(index + 1) - first;
    if (!field.children.empty()) {
      py::list items(size);
      for (std::size_t i = 0; i < size; ++i) items[i] = at(field.children[0], array.children[0], first + i);
      return items;
    }
    const char* const bytes = size > 0 ? array.values.data() + first : "";
    if (field.format[0] == 'z') return py::bytes(bytes, size);
    py::object text = owned(PyUnicode_DecodeUTF8(bytes, static_cast<Py_ssize_t>(size), nullptr));
    return field.extension.empty() ? text : parse_json_(text);
  }

  py::object parse_json_ = py::module_::import("json").attr("loads");
};

// One column of all batches.
class NumpyColumn {
 public:
  NumpyColumn(const arrow::Batches& table, std::size_t column)
      : table_(table), column_(column), field_(table.schema.children[column]) {}

  // A null is None, NaT, NaN, or else zero.
  py::object values() const {
    constexpr std::int64_t kNotATime = std::numeric_limits<std::int64_t>::min();
    const std::string& format = field_.format;
    if (format == "b")
      return filled("bool", false, [](const Array& array, std::size_t i) { return array.values.bit(i); });
    if (format == "l" || format == "L")
      return copied<std::int64_t>(format == "l" ? "int64" : "uint64", std::int64_t{0});
    if (format == "f") return copied<float>("float32", std::numeric_limits<float>::quiet_NaN());
    if (format == "g") return copied<double>("float64", std::numeric_limits<double>::quiet_NaN());
    if (format == "tdD") return copied<std::int32_t>("datetime64[D]", kNotATime);
    if (format.starts_with("ts"))
      return copied<std::int64_t>(format[2] == 'u' ? "datetime64[us]" : "datetime64[ns]", kNotATime);
    if (!is_decimal(field_) || is_long_integer(field_)) return objects();
    if (field_.scale == 0) return copied<__int128_t>("int64", std::int64_t{0});
    return filled("float64", std::numeric_limits<double>::quiet_NaN(),
                  [&](const Array& array, std::size_t i) { return nearest_double(field_, array, i); });
  }

  py::object mask() const {
    return filled("bool", true, [](const Array& /*array*/, std::size_t /*i*/) { return false; });
  }

 private:
  py::object empty(const char* dtype) const {
    std::size_t rows = 0;
    for (const Array& batch : table_.batches) rows += batch.length;
    return py::module_::import("numpy").attr("empty")(rows, dtype);
  }

  template <class T, class F>
  py::object filled(const char* dtype, T null, F value_at) const {
    py::object result = empty(dtype);
    char* out = data_of_array(result);
    for (const Array& batch : table_.batches) {
      const Array& array = batch.children[column_];
      for (std::size_t i = 0; i < array.length; ++i)
        out = store(out, array.is_valid(i) ? value_at(array, i) : null);
    }
    return result;
  }

  template <class Stored, class T>
  py::object copied(const char* dtype, T null) const {
    return filled(dtype, null, [](const Array& array, std::size_t i) {
      return static_cast<T>(array.values.at<Stored>(i));
    });
  }

  py::object objects() const {
    const ObjectMaker maker;
    py::object result = empty("object");
    auto* out = reinterpret_cast<PyObject**>(data_of_array(result));
    for (const Array& batch : table_.batches) {
      for (std::size_t i = 0; i < batch.length; ++i)
        Py_XDECREF(std::exchange(*out++, maker.at(field_, batch.children[column_], i).release().ptr()));
    }
    return result;
  }

  const arrow::Batches& table_;
  std::size_t column_;
  const Field& field_;
};

char kind_of_array(const py::object& values) {
  return values.attr("dtype").attr("kind").cast<std::string>()[0];
}

py::object time_series(const py::module_& pandas, const Field& field, const py::object& values) {
  const bool has_zone = field.format != "tdD";
  try {
    const py::object series = pandas.attr("Series")(values);
    return has_zone ? series.attr("dt").attr("tz_localize")("UTC") : series;
  } catch (const py::error_already_set& error) {
    if (!error.matches(pandas.attr("errors").attr("OutOfBoundsDatetime"))) throw;
  }
  // Before version 2, pandas holds only the years 1678 to 2261.
  const py::object utc = py::module_::import("datetime").attr("timezone").attr("utc");
  py::list times;
  for (const py::handle time : values.attr("tolist")())
    times.append(has_zone && py::hasattr(time, "tzinfo") ? time.attr("replace")("tzinfo"_a = utc)
                                                         : py::reinterpret_borrow<py::object>(time));
  return pandas.attr("Series")(times, "dtype"_a = "object");
}

}  // namespace

py::object to_numpy(const arrow::Batches& table, std::size_t column) {
  const NumpyColumn source(table, column);
  const auto read_only = [](py::object array) {
    array.attr("setflags")("write"_a = false);
    return array;
  };
  py::object values = read_only(source.values());
  const char kind = kind_of_array(values);
  if (!table.schema.children[column].has_missing || kind == 'O' || kind == 'M') return values;
  return py::module_::import("numpy.ma").attr("MaskedArray")(values, read_only(source.mask()));
}

py::object to_pandas(const arrow::Batches& table) {
  const py::module_ pandas = py::module_::import("pandas");
  // By their positions, since names may repeat.
  py::dict columns;
  py::list names;
  for (const Field& field : table.schema.children) {
    const NumpyColumn source(table, names.size());
    py::object values = source.values();
    const char kind = kind_of_array(values);
    if (kind == 'M') {
      values = time_series(pandas, field, values);
    } else if (field.has_missing && kind != 'O' && kind != 'f') {
      values =
          pandas.attr("arrays").attr(kind == 'b' ? "BooleanArray" : "IntegerArray")(values, source.mask());
    }
    columns[py::int_(names.size())] = values;
    names.append(field.name);
  }
  py::object frame = pandas.attr("DataFrame")(columns);
  frame.attr("columns") = names;
  return frame;
}

}  // namespace rankfold::python

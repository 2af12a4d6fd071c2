// How values become the cells of a row.
#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "rankfold/base/decimal_sum.h"
#include "rankfold/base/exact_sum.h"
#include "rankfold/io/output/row_writer.h"
#include "rankfold/record/fields.h"

namespace rankfold {

// Tuples, plain structs and vectors give a cell for each element, and an empty optional gives empty cells.
// Any other class needs `void write_cells(RowWriter&) const`.
template <class T>
void write_cells(RowWriter& row, const T& value);

namespace detail {

template <class T>
void write_null_cells(RowWriter& row) {
  if constexpr ((TupleLike<T> || PlainStruct<T>) && !std::same_as<T, Decimal>) {
    [&]<class... Fields>(std::type_identity<std::tuple<const Fields&...>>) {
      (write_null_cells<Fields>(row), ...);
    }(std::type_identity<decltype(tie_fields(std::declval<T>()))>());
  } else {
    row.null();
  }
}

template <class T>
void write_elements(RowWriter& row, const std::optional<T>& value) {
  value ? write_cells(row, *value) : write_null_cells<T>(row);
}

template <class T>
void write_elements(RowWriter& row, const std::vector<T>& values) {
  for (const T& value : values) write_cells(row, value);
}

template <class T>
  requires TupleLike<T> || PlainStruct<T>
void write_elements(RowWriter& row, const T& value) {
  std::apply([&](const auto&... fields) { (write_cells(row, fields), ...); }, tie_fields(value));
}

}  // namespace detail

template <class T>
void write_cells(RowWriter& row, const T& value) {
  if constexpr (requires { value.write_cells(row); }) {
    value.write_cells(row);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    row.text(value);
  } else if constexpr (std::same_as<T, bool>) {
    row.boolean(value);
  } else if constexpr (std::same_as<T, char>) {
    row.text({&value, 1});
  } else if constexpr (std::unsigned_integral<T>) {
    row.integer(std::uint64_t{value});
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    row.integer(static_cast<std::int64_t>(value));
  } else if constexpr (std::floating_point<T>) {
    row.real(value);
  } else if constexpr (std::same_as<T, ExactSum>) {
    row.real(value.value());
  } else if constexpr (std::same_as<T, Decimal> || std::same_as<T, DecimalSum>) {
    row.number(value.to_string());
  } else if constexpr (requires { detail::write_elements(row, value); }) {
    detail::write_elements(row, value);
  } else {
    static_assert(sizeof(T) == 0,
                  "rankfold cannot write this type. Map it to numbers or text, or give it write_cells().");
  }
}

struct WriteFields {
  template <class... Ts>
  void operator()(RowWriter& row, const Ts&... fields) const {
    (write_cells(row, fields), ...);
  }
};

namespace detail {

// Returns whether the number and types of T's cells are known from T alone.
template <class T>
bool add_cell_types(std::vector<CellType>& types) {
  // NOLINTBEGIN(bugprone-branch-clone): a type that writes itself may also fit a later branch.
  if constexpr (requires(const T& value, RowWriter& row) { value.write_cells(row); }) {
    return false;
  } else if constexpr (std::is_convertible_v<T, std::string_view> || std::same_as<T, char>) {
    types.push_back(CellType::kText);
  } else if constexpr (std::same_as<T, bool>) {
    types.push_back(CellType::kBoolean);
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    types.push_back(CellType::kInteger);
  } else if constexpr (std::floating_point<T> || std::same_as<T, ExactSum>) {
    types.push_back(CellType::kDouble);
  } else if constexpr (std::same_as<T, Decimal> || std::same_as<T, DecimalSum>) {
    types.push_back(CellType::kDecimal);
  } else if constexpr (requires(const T& value) { value.has_value(); }) {
    return add_cell_types<typename T::value_type>(types);
  } else if constexpr (TupleLike<T> || PlainStruct<T>) {
    return [&]<class... Fields>(std::type_identity<std::tuple<const Fields&...>>) {
      return (add_cell_types<Fields>(types) && ...);
    }(std::type_identity<decltype(tie_fields(std::declval<T>()))>());
  } else {
    return false;
  }
  // NOLINTEND(bugprone-branch-clone)
  return true;
}

}  // namespace detail

// The types of the cells that write_cells() gives for these fields. Empty if only their values would tell.
template <class... Ts>
std::vector<CellType> cell_types() {
  std::vector<CellType> types;
  return (detail::add_cell_types<Ts>(types) && ...) ? types : std::vector<CellType>();
}

}  // namespace rankfold

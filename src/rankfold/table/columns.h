// How users name columns: by header, ignoring case and surrounding spaces, or as a part of a time, year(c).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/table/schema.h"

namespace rankfold {

// A run of characters in 2004-05-29T06:20:10Z.
struct TimePart {
  std::uint8_t first = 0;
  std::uint8_t size = 0;

  // A month or a date can be read as a time again, but not a year or an hour.
  bool is_a_time() const { return first == 0 && size > 4; }
  bool operator==(const TimePart&) const = default;
};

inline constexpr std::array<std::pair<std::string_view, TimePart>, 6> kTimeParts = {{
    {"year", {0, 4}},
    {"yearmonth", {0, 7}},
    {"date", {0, 10}},
    {"second", {0, 20}},
    {"month", {5, 2}},
    {"hour", {11, 2}},
}};
// Of the time function that has this name.
std::optional<TimePart> time_part(std::string_view function);

struct ColumnExpression {
  std::string name;
  std::optional<TimePart> part;
};

// Reads "c" or "year(c)". A column that is itself named "year(c)", as in a job's output, comes first.
ColumnExpression parse_column(std::string_view text, std::span<const std::string> names);

// The positions of the names that are spelled as `name`, or, if none is, differ from it only in case.
std::vector<std::size_t> find_column(std::span<const std::string> names, std::string_view name);

bool has_columns(std::span<const std::string> names, std::span<const std::string> expressions);

// The part of `schema` that `expressions` name. One that it lacks can only be a key of JSON.
Schema select_columns(const Schema& schema, std::span<const std::string> expressions);

// The positions of the names that are not in `left_out`.
std::vector<std::size_t> other_columns(std::span<const std::string> names,
                                       std::span<const std::string> left_out);

// `names`, then `more`, each with `prefix` before it as often as it takes to be a new name.
std::vector<std::string> append_columns(std::vector<std::string> names, std::span<const std::string> more,
                                        std::string_view prefix);

// Throws the Error that lists `names`.
[[noreturn]] void throw_no_column(std::string_view path, std::string_view name,
                                  std::span<const std::string> names);

// The first of `characters` in an option's text, outside the double quotes that protect a name; or npos.
std::size_t find_unquoted(std::string_view text, std::string_view characters);

// Without surrounding spaces and protecting quotes.
std::string column_name(std::string_view text);

// The names in options' comma-separated lists. Throws UsageError if one is empty.
std::vector<std::string> split_columns(std::span<const std::string> lists);
// Likewise for lists of NAME or NAME=NAME: the names before the signs, and those after.
std::pair<std::vector<std::string>, std::vector<std::string>> split_column_pairs(
    std::span<const std::string> lists);

}  // namespace rankfold

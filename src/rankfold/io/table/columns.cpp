#include "rankfold/io/table/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/unicode.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

constexpr std::array<std::pair<std::string_view, TimePart>, 6> kTimeFunctions = {{
    {"year", {0, 4}},
    {"yearmonth", {0, 7}},
    {"date", {0, 10}},
    {"second", {0, 20}},
    {"month", {5, 2}},
    {"hour", {11, 2}},
}};

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

bool same_name(std::string_view left, std::string_view right) {
  if (is_ascii(left) || is_ascii(right)) return equal_ignoring_case(left, right);
  const auto fold = [](std::string_view name) { return unicode::to_nfc(unicode::to_lower(name)); };
  const auto valid = [](std::string_view name) { return find_invalid_utf8(name) == std::string_view::npos; };
  return valid(left) && valid(right) && fold(left) == fold(right);
}

}  // namespace

std::vector<std::size_t> find_column(std::span<const std::string> names, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) {
      exact.push_back(i);
    } else if (same_name(trim(names[i]), trim(name))) {
      alike.push_back(i);
    }
  }
  return exact.empty() ? alike : exact;
}

ColumnExpression parse_column(std::string_view text, std::span<const std::string> names) {
  text = trim(text);
  const std::size_t open = text.find('(');
  if (open != std::string_view::npos && text.ends_with(')') && find_column(names, text).empty()) {
    for (const auto& [function, part] : kTimeFunctions) {
      if (equal_ignoring_case(trim(text.substr(0, open)), function)) {
        return {.name = column_name(text.substr(open + 1, text.size() - open - 2)), .part = part};
      }
    }
  }
  return {.name = std::string(text), .part = std::nullopt};
}

bool has_columns(std::span<const std::string> names, std::span<const std::string> expressions) {
  return std::ranges::all_of(expressions, [&](const std::string& expression) {
    return !find_column(names, parse_column(expression, names).name).empty();
  });
}

void throw_no_column(std::string_view path, std::string_view name, std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 100;
  std::string list;
  for (const std::string& known : names.first(std::min(names.size(), kMostListed))) {
    list += (list.empty() ? "" : ", ") + excerpt(known);
  }
  if (names.size() > kMostListed) list += fmt::format(" and {} more", names.size() - kMostListed);
  throw Error(
      fmt::format("{}: no column is named {}. Use one of {}{}.", path, excerpt(name), list,
                  name.ends_with(')') ? ", or year, yearmonth, date, second, month or hour of one" : ""));
}

std::size_t find_unquoted(std::string_view text, std::string_view characters) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (characters.find(text[i]) != std::string_view::npos) return i;
    const bool starts_name = trim(text.substr(0, i)).empty() || text[i - 1] == '(';
    if (text[i] == '"' && starts_name) i = std::min(text.find('"', i + 1), text.size());
  }
  return std::string_view::npos;
}

std::string column_name(std::string_view text) {
  text = trim(text);
  const bool quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

std::vector<std::string> split_columns(std::span<const std::string> lists) {
  std::vector<std::string> columns;
  for (const std::string& list : lists) {
    for (std::string_view rest = list;;) {
      const std::size_t comma = find_unquoted(rest, ",");
      if (columns.emplace_back(column_name(rest.substr(0, comma))).empty()) {
        throw UsageError(
            fmt::format("the list of columns {} has an empty name. Write it like a,b.", excerpt(list)));
      }
      if (comma == std::string_view::npos) break;
      rest.remove_prefix(comma + 1);
    }
  }
  return columns;
}

}  // namespace rankfold

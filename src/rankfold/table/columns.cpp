#include "rankfold/table/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/base/hash.h"
#include "rankfold/table/reading/column_index.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/unicode.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

// Names that users may give for each other are folded alike.
std::string folded(std::string_view name) {
  std::string text(trim(name));
  if (!is_ascii(text))
    return find_invalid_utf8(text) == std::string_view::npos ? unicode::to_nfc(unicode::to_lower(text))
                                                             : text;
  std::ranges::transform(text, text.begin(), to_lower);
  return text;
}

bool same_name(std::string_view left, std::string_view right) {
  if (is_ascii(left) || is_ascii(right)) return equal_ignoring_case(trim(left), trim(right));
  return folded(left) == folded(right);
}

template <class Positions>
std::vector<std::size_t> find_among(Positions positions, std::span<const std::string> names,
                                    std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (const std::size_t i : positions) {
    if (names[i] == name) {
      exact.push_back(i);
    } else if (same_name(names[i], name)) {
      alike.push_back(i);
    }
  }
  return exact.empty() ? alike : exact;
}

template <class IsColumn>
ColumnExpression parse_expression(std::string_view text, IsColumn is_column) {
  text = trim(text);
  const std::size_t open = text.find('(');
  if (open != std::string_view::npos && text.ends_with(')') && !is_column(text)) {
    if (const std::optional<TimePart> part = time_part(trim(text.substr(0, open))))
      return {.name = column_name(text.substr(open + 1, text.size() - open - 2)), .part = part};
  }
  return {.name = std::string(text), .part = std::nullopt};
}

template <class F>
void for_each_item(std::span<const std::string> lists, F f) {
  for (std::string_view rest : lists) {
    for (std::size_t comma = 0; comma != std::string_view::npos; rest.remove_prefix(comma + 1)) {
      comma = find_unquoted(rest, ",");
      f(rest.substr(0, comma));
    }
  }
}

std::string listed_name(std::string_view text) {
  std::string name = column_name(text);
  if (name.empty()) throw UsageError("a list of columns has an empty name. Write it like a,b.");
  return name;
}

}  // namespace

std::optional<TimePart> time_part(std::string_view function) {
  for (const auto& [name, part] : kTimeParts) {
    if (equal_ignoring_case(function, name)) return part;
  }
  return std::nullopt;
}

std::vector<std::size_t> find_column(std::span<const std::string> names, std::string_view name) {
  return find_among(std::views::iota(std::size_t{0}, names.size()), names, name);
}

ColumnExpression parse_column(std::string_view text, std::span<const std::string> names) {
  return parse_expression(text, [&](std::string_view name) { return !find_column(names, name).empty(); });
}

std::span<const std::size_t> ColumnIndex::candidates(std::string_view name) {
  for (; indexed_ < names_.size(); ++indexed_)
    positions_[hash_bytes(folded(names_[indexed_]))].push_back(indexed_);
  const auto found = positions_.find(hash_bytes(folded(name)));
  return found != positions_.end() ? found->second : std::span<const std::size_t>();
}

std::vector<std::size_t> ColumnIndex::find(std::string_view name) {
  return find_among(candidates(name), names_, name);
}

bool ColumnIndex::contains(std::string_view name) {
  return std::ranges::any_of(candidates(name), [&](std::size_t i) { return same_name(names_[i], name); });
}

ColumnExpression ColumnIndex::parse(std::string_view text) {
  return parse_expression(text, [&](std::string_view name) { return contains(name); });
}

bool has_columns(std::span<const std::string> names, std::span<const std::string> expressions) {
  return std::ranges::all_of(expressions, [&](const std::string& expression) {
    return !find_column(names, parse_column(expression, names).name).empty();
  });
}

Schema select_columns(const Schema& schema, std::span<const std::string> expressions) {
  const std::vector<std::string> names = names_of(schema);
  ColumnIndex index(names);
  Schema selected;
  for (const std::string& expression : expressions) {
    const ColumnExpression column = index.parse(expression);
    const std::vector<std::size_t> found = index.find(column.name);
    Column& added = selected.emplace_back();
    if (!column.part) added = found.empty() ? Column{"", CellType::kNested} : schema[found.front()];
    added.name = expression;
    added.is_record = false;
  }
  return selected;
}

std::vector<std::size_t> other_columns(std::span<const std::string> names,
                                       std::span<const std::string> left_out) {
  const std::vector<std::string> all(names.begin(), names.end());
  ColumnIndex index(all);
  std::vector<bool> is_left_out(names.size());
  for (const std::string& name : left_out) {
    for (const std::size_t column : index.find(name)) is_left_out[column] = true;
  }
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!is_left_out[column]) others.push_back(column);
  }
  return others;
}

std::vector<std::string> append_columns(std::vector<std::string> names, std::span<const std::string> more,
                                        std::string_view prefix) {
  const std::vector<std::string> first = names;
  std::vector<std::string> taken = names;
  taken.insert(taken.end(), more.begin(), more.end());
  ColumnIndex first_index(first);
  ColumnIndex taken_index(taken);
  for (std::string name : more) {
    if (first_index.contains(name)) {
      while (taken_index.contains(name)) name.insert(0, prefix);
      taken.push_back(name);
    }
    names.push_back(std::move(name));
  }
  return names;
}

void throw_no_column(std::string_view path, std::string_view name, std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 100;
  std::string list;
  for (const std::string& known : names.first(std::min(names.size(), kMostListed))) {
    list += (list.empty() ? "" : ", ") + excerpt(known);
  }
  if (names.size() > kMostListed) list += fmt::format(" and {} more", names.size() - kMostListed);
  if (names.size() == 1 && names[0].find(' ') != std::string::npos)
    list += ", or pass --delimiter whitespace if spaces separate the columns";
  throw Error(fmt::format("{}: no column is named {}. Use one of {}{}.", path, excerpt(name), list,
                          name.ends_with(')') ? ", or year, yearmonth, date, second, month or hour of one"
                          : name.find(':') != std::string_view::npos
                              ? ". A key for sorting may end in :n or :t, and in :desc"
                              : ""));
}

std::size_t find_unquoted(std::string_view text, std::string_view characters) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (characters.find(text[i]) != std::string_view::npos) return i;
    const bool starts_name = trim(text.substr(0, i)).empty() || text[i - 1] == '(' || text[i - 1] == '=';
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
  for_each_item(lists, [&](std::string_view item) { columns.push_back(listed_name(item)); });
  return columns;
}

std::pair<std::vector<std::string>, std::vector<std::string>> split_column_pairs(
    std::span<const std::string> lists) {
  std::pair<std::vector<std::string>, std::vector<std::string>> columns;
  for_each_item(lists, [&](std::string_view item) {
    const std::size_t sign = find_unquoted(item, "=");
    columns.first.push_back(listed_name(item.substr(0, sign)));
    columns.second.push_back(listed_name(sign == std::string_view::npos ? item : item.substr(sign + 1)));
  });
  return columns;
}

}  // namespace rankfold

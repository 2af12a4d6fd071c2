#include "rankfold/jobs/join/chosen_columns.h"

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/table/reading/column_index.h"

namespace rankfold {
namespace {

// No key starts with this byte.
constexpr char kUnmatchable = '\xFF';

// For each key, its column, unless it is a function of one.
std::vector<std::optional<std::size_t>> key_columns(const std::vector<std::string>& names,
                                                    const std::vector<std::string>& keys) {
  ColumnIndex index(names);
  std::vector<std::optional<std::size_t>> columns;
  for (const std::string& key : keys) {
    const std::vector<std::size_t> found = index.find(key);
    columns.push_back(found.empty() ? std::nullopt : std::optional(found.front()));
  }
  return columns;
}

}  // namespace

ChosenColumns::ChosenColumns(const JoinSide& left, const JoinSide& right, JoinOptions::How how,
                             const Names& wanted, Fidelity fidelity)
    : reads_all_(wanted.empty()),
      columns_{left.table.whole(left.keys, fidelity).schema, right.table.whole(right.keys, fidelity).schema},
      key_(left.keys) {
  const bool is_outer = how == JoinOptions::How::kOuter;
  const Names lefts = names_of(columns_[kLeft]);
  const Names rights = names_of(columns_[kRight]);
  const auto left_keys = key_columns(lefts, left.keys);
  const auto right_keys = key_columns(rights, right.keys);

  // An outer join keeps a key of RIGHT for which LEFT has no column.
  Names merged;
  for (std::size_t cell = 0; cell < right.keys.size(); ++cell) {
    if (!is_outer || left_keys[cell]) merged.push_back(right.keys[cell]);
  }
  const std::vector<std::size_t> added = other_columns(rights, merged);
  Names names;
  for (const std::size_t column : added) names.push_back(rights[column]);
  names = append_columns(lefts, names, "right_");

  const auto side_and_column = [&](std::size_t place) {
    return place < lefts.size() ? std::pair(kLeft, place) : std::pair(kRight, added[place - lefts.size()]);
  };
  const auto add_place = [&](const std::string& name, std::size_t place) {
    const auto [side, column] = side_and_column(place);
    add(name, side, column);
    const auto cell =
        static_cast<std::size_t>(std::ranges::find(left_keys, std::optional(place)) - left_keys.begin());
    if (is_outer && cell < left_keys.size()) share_with_right(cell, right_keys[cell]);
  };
  for (std::size_t place = 0; reads_all_ && place < names.size(); ++place) add_place(names[place], place);
  ColumnIndex index(names);
  for (const std::string& name : wanted) {
    const ColumnExpression expression = index.parse(name);
    const std::vector<std::size_t> found = index.find(expression.name);
    if (found.empty()) throw_no_column("the join", expression.name, names);
    if (!expression.part) {
      add_place(name, found.front());
      continue;
    }
    const auto [side, column] = side_and_column(found.front());
    Schema& own = columns_[side];
    own.push_back({name.substr(0, name.find('(')) + "(\"" + own[column].name + "\")"});
    add(name, side, own.size() - 1);
  }
  if (!reads_all_ && read_[kLeft].empty()) read_[kLeft] = left.keys;
  if (!reads_all_ && read_[kRight].empty()) read_[kRight] = right.keys;
}

ChosenColumns::Cell ChosenColumns::read(std::size_t side, std::size_t column) {
  const Column& own = columns_[side][column];
  if (reads_all_) return {column, own.type};
  read_[side].push_back(own.name);
  return {read_[side].size() - 1, own.type};
}

void ChosenColumns::add(const std::string& name, std::size_t side, std::size_t column) {
  schema_.emplace_back(columns_[side][column]).name = name;
  sources_.emplace_back().sides[side] = read(side, column);
}

// Makes the last column hold RIGHT's key where LEFT has no row. Keys meet by their text, so that is the one
// type that suits two different ones, unless one side is JSON, which holds any.
void ChosenColumns::share_with_right(std::size_t key_cell, std::optional<std::size_t> right_column) {
  using enum CellType;
  Column& column = schema_.back();
  if (right_column) {
    const Column& right = columns_[kRight][*right_column];
    if (right.origin != column.origin) column.origin = {};
    if (right.type == kNested) column.type = kNested;
    if (right.type == column.type || column.type == kNested) {
      sources_.back().sides[kRight] = read(kRight, *right_column);
      return;
    }
  }
  column = {column.name};
  sources_.back().key_cell = key_cell;
}

void ChosenColumns::write(RowWriter& row, std::string_view key, std::span<const std::string_view> left,
                          std::span<const std::string_view> right) {
  if (key.starts_with(kUnmatchable)) key.remove_prefix(1);
  for (const Source& source : sources_) {
    const auto& [of_left, of_right] = source.sides;
    if (source.key_cell) {
      const std::string_view text = key_.texts_of(key)[*source.key_cell];
      text.empty() ? row.null() : row.text(text);
    } else if (of_left && !left.empty()) {
      write_cell(row, of_left->type, left[of_left->place]);
    } else if (of_right && !right.empty()) {
      write_cell(row, of_right->type, right[of_right->place]);
    } else {
      row.null();
    }
  }
}

std::string_view unmatchable(std::string_view key, std::string& room) {
  room.assign(1, kUnmatchable).append(key).append(kPadding, '\0');
  return {room.data(), key.size() + 1};
}

}  // namespace rankfold

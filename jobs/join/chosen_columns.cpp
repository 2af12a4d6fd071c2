#include "rankfold/jobs/join/chosen_columns.h"

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/table/reading/column_index.h"

namespace rankfold {
namespace {

// No key starts with this byte.
constexpr char kUnmatchable = '\xFF';

// For each key, its column, unless it is a function of one.
std::vector<std::optional<std::size_t>> key_columns(const Schema& schema,
                                                    const std::vector<std::string>& keys) {
  const std::vector<std::string> names = names_of(schema);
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
    : key_(left.keys) {
  const bool is_outer = how == JoinOptions::How::kOuter;
  const Schema lefts = left.table.whole(left.keys, fidelity).schema;
  const Schema rights = right.table.whole(right.keys, fidelity).schema;
  const auto left_keys = key_columns(lefts, left.keys);
  const auto right_keys = key_columns(rights, right.keys);

  // An outer join keeps a key of RIGHT for which LEFT has no column.
  Names merged;
  for (std::size_t cell = 0; cell < right.keys.size(); ++cell) {
    if (!is_outer || left_keys[cell]) merged.push_back(right.keys[cell]);
  }
  Schema all = lefts;
  Schema added;
  for (const std::size_t column : other_columns(names_of(rights), merged)) added.push_back(rights[column]);
  all.insert(all.end(), added.begin(), added.end());
  const Names names = append_columns(names_of(lefts), names_of(added), "right_");

  const auto add_whole = [&](const std::string& name, std::size_t column) {
    add(name, column < lefts.size() ? kLeft : kRight, all[column]);
    const auto cell =
        static_cast<std::size_t>(std::ranges::find(left_keys, std::optional(column)) - left_keys.begin());
    if (!is_outer || cell == left_keys.size()) return;
    const std::optional<std::size_t> other = right_keys[cell];
    share_with_right(cell, other ? std::optional(rights[*other]) : std::nullopt);
  };
  for (std::size_t column = 0; wanted.empty() && column < all.size(); ++column)
    add_whole(names[column], column);
  ColumnIndex index(names);
  for (const std::string& name : wanted) {
    const ColumnExpression expression = index.parse(name);
    const std::vector<std::size_t> found = index.find(expression.name);
    if (found.empty()) throw_no_column("the join", expression.name, names);
    if (!expression.part) {
      add_whole(name, found.front());
      continue;
    }
    const std::string function = name.substr(0, name.find('(')) + "(\"" + all[found.front()].name + "\")";
    add(name, found.front() < lefts.size() ? kLeft : kRight, {function});
  }
}

ChosenColumns::Cell ChosenColumns::read(std::size_t side, const Column& column) {
  read_[side].push_back(column.name);
  return {read_[side].size() - 1, column.type};
}

void ChosenColumns::add(const std::string& name, std::size_t side, const Column& column) {
  schema_.emplace_back(column).name = name;
  sources_.emplace_back().sides[side] = read(side, column);
}

// Makes the last column hold RIGHT's key where LEFT has no row. Keys meet by their text, so that is the one
// type that suits two different ones, unless one side is JSON, which holds any.
void ChosenColumns::share_with_right(std::size_t key_cell, const std::optional<Column>& right) {
  Column& column = schema_.back();
  if (column != right) column = {column.name, column.type};
  CellType& type = column.type;
  if (right && (right->type == type || right->type == CellType::kNested || type == CellType::kNested)) {
    if (right->type != type) type = CellType::kNested;
    sources_.back().sides[kRight] = read(kRight, *right);
  } else {
    type = CellType::kText;
    sources_.back().key_cell = key_cell;
  }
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

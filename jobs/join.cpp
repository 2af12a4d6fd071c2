#include "rankfold/jobs/join.h"

#include <algorithm>
#include <memory>

#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/join/near_keys.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using How = JoinOptions::How;
using Key = std::string_view;
using Names = std::vector<std::string>;

constexpr JoinOrder kOrder = JoinOrder::kByKey;

struct Side {
  Table table;
  Names keys;
};

// A key with a missing cell matches nothing. Of the usual marks only \N is one here, since NA is Namibia.
auto keyed_right_cells(const WholeTable& right, const Names& keys, bool has_usual_marks,
                       std::shared_ptr<NearKeys> near) {
  const auto is_missing = [=](std::string_view cell) {
    return cell.empty() || (has_usual_marks && cell == "\\N");
  };
  return right.rows.flat_map<Key, Cells>(
      [is_missing, near = std::move(near), key = RowKey(keys), cells = right.cells_without(keys)](
          const Row& row, auto& emit) mutable {
        const NearKeys::Key key_cells = row.cells().first(key.columns().size());
        if (std::ranges::any_of(key_cells, is_missing)) return;
        near->add_right(key_cells);
        emit(key(row), cells(row));
      });
}

// The right side's columns without its key, under names that the left side lacks.
Schema added_columns(const Names& left, const WholeTable& right, const Names& keys) {
  const Names names = append_columns(left, right.columns_without(keys), "right_");
  Schema added;
  for (const std::size_t column : other_columns(right.columns, keys))
    added.push_back({names[left.size() + added.size()], right.schema[column].type});
  return added;
}

RowFeed joined(const Side& left_side, const Side& right_side, How how, Fidelity fidelity) {
  const bool adds_columns = how == How::kInner || how == How::kLeft;
  const WholeTable left = left_side.table.whole(left_side.keys, fidelity);
  WholeTable right = adds_columns
                         ? right_side.table.whole(right_side.keys, std::min(fidelity, Fidelity::kTypes))
                         : right_side.table.whole(right_side.keys, Fidelity::kText, right_side.keys);
  KeyedCells keyed(RowKey(left_side.keys), left);
  const auto near = std::make_shared<NearKeys>(left.rows.context());
  const auto lefts = left.rows.map([keyed, near, size = left.key_count](const Row& row) mutable {
    near->add_left(row.cells().first(size));
    return keyed.marked(row);
  });
  const bool has_usual_marks = left_side.table.options().na.empty() || right_side.table.options().na.empty();
  const auto rights = keyed_right_cells(right, right_side.keys, has_usual_marks, near);
  const auto watched = [&](auto matches) {
    NearKeys::watch(near, matches.step());
    return matches;
  };
  auto write_left = [keyed](RowWriter& row, Key key, const Cells& cells) mutable {
    keyed.write(row, key, cells);
  };
  if (how == How::kSemi) return feed_of(watched(semi_join(lefts, rights, kOrder)), left.schema, write_left);
  if (how == How::kAnti) return feed_of(watched(anti_join(lefts, rights, kOrder)), left.schema, write_left);

  const bool is_record = !left.schema.empty() && left.schema.front().is_record;
  right.schema =
      added_columns(is_record ? names_of(left_side.table.schema()) : left.columns, right, right_side.keys);
  Schema schema = left.schema;
  schema.insert(schema.end(), right.schema.begin(), right.schema.end());
  const auto write_both = [write_left, write_right = right.writer(), added = right.schema.size()](
                              RowWriter& row, Key key, const Cells& cells,
                              const std::optional<Cells>& match) mutable {
    write_left(row, key, cells);
    if (match) return write_right(row, *match);
    for (std::size_t column = 0; column < added; ++column) row.null();
  };
  if (how == How::kInner) return feed_of(watched(join(lefts, rights, kOrder)), schema, write_both);
  return feed_of(watched(left_join(lefts, rights, kOrder)), schema, write_both);
}

}  // namespace

void JoinOptions::declare(Arguments& add) {
  add.option("--on", on, "The key's name, or its names in LEFT and RIGHT")
      .shown_as("COLUMN[=COLUMN][,...]")
      .required();
  add.choice("--how", how,
             {{"inner", How::kInner}, {"left", How::kLeft}, {"semi", How::kSemi}, {"anti", How::kAnti}},
             "Matching pairs; those and LEFT's other rows; LEFT's rows that match; those that do not");
}

Table join(const Table& left, const Table& right, const JoinOptions& options) {
  auto [left_keys, right_keys] = split_column_pairs(options.on);
  return to_table(left.job(),
                  [left = Side{left, std::move(left_keys)}, right = Side{right, std::move(right_keys)},
                   how = options.how](Fidelity fidelity) { return joined(left, right, how, fidelity); });
}

const Registered<OnTwoTables<JoinOptions, join>> kJoin(
    "join", "Join two tables on a key", "revisions.csv users.csv --on contributor --right-where 'age <= 21'");

}  // namespace rankfold

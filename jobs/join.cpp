#include "rankfold/jobs/join.h"

#include <algorithm>
#include <array>
#include <memory>

#include "rankfold/api/chains.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/join/chosen_columns.h"
#include "rankfold/jobs/join/near_keys.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using How = JoinOptions::How;
using Key = std::string_view;
using Names = std::vector<std::string>;

// Both tables as keys and cells.
class JoinInputs {
 public:
  JoinInputs(const JoinSide& left_side, const JoinSide& right_side, WholeTable left, WholeTable right)
      : left_(std::move(left)),
        right_(std::move(right)),
        keyed_(RowKey(left_side.keys), left_),
        right_key_(right_side.keys),
        has_usual_marks_(left_side.table.options().na.empty() || right_side.table.options().na.empty()),
        near_(std::make_shared<NearKeys>(left_.rows.context())) {}

  const KeyedCells& keyed() const { return keyed_; }

  auto lefts() const {
    return left_.rows.map([keyed = keyed_, near = near_, size = left_.key_count](const Row& row) mutable {
      near->add_left(row.cells().first(size));
      return keyed.marked(row);
    });
  }

  // A key with a missing cell matches nothing. Of the usual marks only \N is one here, since NA is Namibia.
  auto rights(const Names& left_out, How how) const {
    const auto is_missing = [has_usual_marks = has_usual_marks_](std::string_view cell) {
      return cell.empty() || (has_usual_marks && cell == "\\N");
    };
    return right_.rows.flat_map<Key, Cells>([is_missing, how, near = near_, key = right_key_,
                                             cells = right_.cells_without(left_out),
                                             room = std::string()](const Row& row, auto& emit) mutable {
      const NearKeys::Key key_cells = row.cells().first(key.columns().size());
      const bool can_match = std::ranges::none_of(key_cells, is_missing);
      if (can_match) near->add_right(key_cells);
      if (can_match || how == How::kOuter)
        emit(can_match ? key(row) : unmatchable(key(row), room), cells(row));
    });
  }

  template <class Matched, class Write>
  RowFeed feed(const Matched& matches, Schema schema, Write write) const {
    NearKeys::watch(near_, matches.step());
    return feed_of(matches, std::move(schema), std::move(write));
  }

 private:
  WholeTable left_;
  WholeTable right_;
  KeyedCells keyed_;
  RowKey right_key_;
  bool has_usual_marks_;
  std::shared_ptr<NearKeys> near_;
};

// The right side's columns without its key, under names that the left side lacks.
Schema added_columns(const Names& left, const WholeTable& right, const Names& keys) {
  const Names names = append_columns(left, right.columns_without(keys), "right_");
  Schema added;
  for (const std::size_t column : other_columns(right.columns, keys)) {
    const std::string& name = names[left.size() + added.size()];
    added.emplace_back(right.schema[column]).name = name;
  }
  return added;
}

// LEFT's rows that have a match, or that have none.
RowFeed filtered(const JoinSide& left_side, const JoinSide& right_side, How how, JoinOrder order,
                 const Names& columns, Fidelity fidelity) {
  const WholeTable left = left_side.table.whole(left_side.keys, fidelity, columns);
  const JoinInputs in(left_side, right_side, left,
                      right_side.table.whole(right_side.keys, Fidelity::kText, right_side.keys));
  const auto rights = in.rights(right_side.keys, how);
  const auto write = [keyed = in.keyed()](RowWriter& row, Key key, const Cells& cells) mutable {
    keyed.write(row, key, cells);
  };
  if (how == How::kSemi) return in.feed(semi_join(in.lefts(), rights, order), left.schema, write);
  return in.feed(anti_join(in.lefts(), rights, order), left.schema, write);
}

// LEFT's columns, then RIGHT's.
RowFeed joined(const JoinSide& left_side, const JoinSide& right_side, How how, JoinOrder order,
               Fidelity fidelity) {
  const WholeTable left = left_side.table.whole(left_side.keys, fidelity);
  WholeTable right = right_side.table.whole(right_side.keys, std::min(fidelity, Fidelity::kTypes));
  const JoinInputs in(left_side, right_side, left, right);
  const auto rights = in.rights(right_side.keys, how);

  const bool is_record = !left.schema.empty() && left.schema.front().is_record;
  right.schema =
      added_columns(is_record ? names_of(left_side.table.schema()) : left.columns, right, right_side.keys);
  Schema schema = left.schema;
  schema.insert(schema.end(), right.schema.begin(), right.schema.end());
  const auto write = [keyed = in.keyed(), write_right = right.writer(), added = right.schema.size()](
                         RowWriter& row, Key key, const Cells& cells,
                         const std::optional<Cells>& match) mutable {
    keyed.write(row, key, cells);
    if (match) return write_right(row, *match);
    for (std::size_t column = 0; column < added; ++column) row.null();
  };
  if (how == How::kInner) return in.feed(join(in.lefts(), rights, order), schema, write);
  return in.feed(left_join(in.lefts(), rights, order), schema, write);
}

RowFeed joined_and_chosen(const JoinSide& left, const JoinSide& right, How how, JoinOrder order,
                          const Names& columns, Fidelity fidelity) {
  fidelity = std::min(fidelity, Fidelity::kTypes);
  const ChosenColumns chosen(left, right, how, columns, fidelity);
  const JoinInputs in(left, right, left.table.whole(left.keys, fidelity, chosen.of_left()),
                      right.table.whole(right.keys, fidelity, chosen.of_right()));
  const auto rights = in.rights({}, how);
  const auto write = [chosen = chosen, keyed = in.keyed(), cells = std::vector<std::string_view>()](
                         RowWriter& row, Key key, const std::optional<Cells>& left_cells,
                         const std::optional<Cells>& right_cells) mutable {
    const auto keep = [&](std::string_view cell) { cells.push_back(cell); };
    cells.clear();
    if (left_cells) keyed.for_each_restored(key, *left_cells, keep);
    const std::size_t count = cells.size();
    if (right_cells) right_cells->for_each(keep);
    chosen.write(row, key, std::span(cells).first(count), std::span(cells).subspan(count));
  };
  if (how == How::kInner) return in.feed(join(in.lefts(), rights, order), chosen.schema(), write);
  if (how == How::kLeft) return in.feed(left_join(in.lefts(), rights, order), chosen.schema(), write);
  return in.feed(outer_join(in.lefts(), rights, order), chosen.schema(), write);
}

}  // namespace

void JoinOptions::declare(Arguments& add) {
  add.option("--on", on, "The key's name, or its names in LEFT and RIGHT")
      .shown_as("COLUMN[=COLUMN][,...]")
      .required();
  add.choice("--how", how,
             {{"inner", How::kInner},
              {"left", How::kLeft},
              {"outer", How::kOuter},
              {"semi", How::kSemi},
              {"anti", How::kAnti}},
             "Matching pairs; those and LEFT's other rows; those and RIGHT's too; LEFT's rows that match; "
             "those that do not");
  add.choice("--order", order, {{"key", Order::kKey}, {"left", Order::kLeft}},
             "Rows by their keys, or as LEFT has them, which is much faster if RIGHT is small");
  add.option("--columns", columns, "Only these columns of the result, in this order")
      .shown_as("COLUMN[,...]");
}

Table join(const Table& left, const Table& right, const JoinOptions& options) {
  auto [left_keys, right_keys] = split_column_pairs(options.on);
  return spelled_like(
      std::array{left, right},
      to_table(left.job(),
               [left = JoinSide{left, std::move(left_keys)}, right = JoinSide{right, std::move(right_keys)},
                how = options.how,
                order = options.order == JoinOptions::Order::kKey ? JoinOrder::kByKey : JoinOrder::kByLeft,
                columns = split_columns(options.columns)](Fidelity fidelity) {
                 if (how == How::kSemi || how == How::kAnti)
                   return filtered(left, right, how, order, columns, fidelity);
                 if (how == How::kOuter || !columns.empty())
                   return joined_and_chosen(left, right, how, order, columns, fidelity);
                 return joined(left, right, how, order, fidelity);
               }));
}

const Registered<OnTwoTables<JoinOptions, join>> kJoin(
    "join", "Join two tables on a key", "revisions.csv users.csv --on contributor --right-where 'age <= 21'");

}  // namespace rankfold

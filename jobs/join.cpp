// Joins two tables on equal keys. The result is in key order, then in input order.
#include "rankfold/dataset/join.h"

#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"
#include "rankfold/table/keyed_cells.h"

namespace rankfold {
namespace {

using Key = std::string_view;
using Names = std::vector<std::string>;

struct Join {
  enum class How : std::uint8_t { kInner, kLeft, kSemi, kAnti };

  std::string left_input, right_input;
  Names on, left_where, right_where;
  How how = How::kInner;
  TableOptions options;

  void declare(Arguments& add) {
    add.option("LEFT", left_input, "A table: a file, a folder, a quoted glob, or - for standard input");
    add.option("RIGHT", right_input, "The table to look its keys up in");
    add.option("--on", on, "The key's name, or its names in LEFT and RIGHT")
        .shown_as("COLUMN[=COLUMN][,...]")
        .required();
    add.choice("--how", how,
               {{"inner", How::kInner}, {"left", How::kLeft}, {"semi", How::kSemi}, {"anti", How::kAnti}},
               "Matching pairs; those and LEFT's other rows; LEFT's rows that match; those that do not");
    add.where("--left-where", left_where, "rows of LEFT");
    add.where("--right-where", right_where, "rows of RIGHT");
    add.table(options);
  }

  WholeTable read(Job& job, const std::string& input, const Names& keys, const Names& where,
                  const Names& columns) const {
    TableOptions filtered = options;
    filtered.where = where;
    return read_whole_table(job, {input}, keys, columns, filtered);
  }

  void run(Job& job) const {
    if (left_input == "-" && right_input == "-")
      throw UsageError("standard input can be only one side of a join. Save it to a file.");
    const auto [left_keys, right_keys] = split_column_pairs(on);
    const bool adds_columns = how == How::kInner || how == How::kLeft;
    const WholeTable left = read(job, left_input, left_keys, left_where, {});
    const WholeTable right =
        read(job, right_input, right_keys, right_where, adds_columns ? Names() : right_keys);
    const Names added = right.columns_without(right_keys);

    KeyedCells keyed(RowKey(left_keys), left);
    const auto lefts = left.rows.map([&](const Row& row) { return keyed.marked(row); });
    // An empty key matches nothing.
    const auto rights =
        right.rows.flat_map<Key, Cells>([key = RowKey(right_keys), cells = right.cells_without(right_keys)](
                                            const Row& row, auto& emit) mutable {
          if (!key.has_empty_cell(row)) emit(key(row), cells(row));
        });

    const std::vector<std::string_view> blanks(added.size());
    const auto left_cells = [&](Key key, const Cells& cells) { return keyed.restored(key, cells); };
    const auto both_cells = [&](Key key, const Cells& cells, const std::optional<Cells>& match) {
      return std::pair(left_cells(key, cells), match.value_or(Cells(blanks)));
    };
    const JoinOrder order = JoinOrder::kByKey;
    const Names header = append_columns(left.columns, added, "right_");
    if (how == How::kInner) join(lefts, rights, order).map(both_cells).write(header);
    if (how == How::kLeft) left_join(lefts, rights, order).map(both_cells).write(header);
    if (how == How::kSemi) semi_join(lefts, rights, order).map(left_cells).write(left.columns);
    if (how == How::kAnti) anti_join(lefts, rights, order).map(left_cells).write(left.columns);
  }
};

const Registered<Join> kJoin("join", "Join two tables on a key",
                             "revisions.csv users.csv --on contributor --right-where 'age <= 21'");

}  // namespace
}  // namespace rankfold

#include "rankfold/jobs/dedup.h"

#include "rankfold/api/minhash.h"
#include "rankfold/api/numbered.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/dedup/exact.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

// For each row that is dropped, its number and that of the row that is kept in its place.
using DroppedRows = Dataset<std::uint64_t, std::uint64_t>;

// The columns of --key, and then that of --id. Without --key, the whole row follows.
LookedAt columns_to_compare(const DedupOptions& options) {
  LookedAt columns{split_columns(options.key), options.key.empty()};
  if (options.near) columns.forms.assign(columns.keys.size(), {CellForm::Kind::kProse});
  if (!options.id.empty()) columns.keys.push_back(column_name(options.id));
  return columns;
}

KeyCells key_cells(const WholeTable& whole, const DedupOptions& options) {
  if (!options.key.empty()) return {.count = split_columns(options.key).size()};
  return {.first = whole.key_count, .count = whole.schema.size()};
}

DroppedRows find_dropped_rows(NumberedTable& rows, const DedupOptions& options, const EmptyKeys& empty) {
  const KeyCells key = key_cells(rows.whole(), options);
  if (!options.near) return repeats_of_keys(rows, key, empty);
  const auto texts =
      rows.keys().map([key, empty, text = std::string()](std::uint64_t number, const Row& row) mutable {
        empty.count(row);
        if (key.count == 1) return std::pair(number, row[0]);
        text.clear();
        for (const std::string_view cell : row.cells().first(key.count)) text.append(cell).push_back('\n');
        return std::pair(number, std::string_view(text));
      });
  return near_duplicates(texts, {.similarity = *options.near, .ngrams = options.ngrams});
}

Edge numbers_of_groups(const DroppedRows& dropped, RowWriter* writer) {
  return dropped.map([](std::uint64_t row, std::uint64_t kept) { return std::pair(row + 1, kept + 1); })
      .sort_by_key()
      .edge_to_writer(writer, WriteFields());
}

Edge ids_of_groups(const DroppedRows& dropped, NumberedTable& rows, RowWriter* writer) {
  using Number = std::uint64_t;
  using Id = std::string_view;
  const auto both = dropped.flat_map<Number>([](Number row, Number kept, auto& emit) {
    emit(row);
    emit(kept);
  });
  const Dataset<Number, Id> ids =
      rows.keys(only(NumberSet(both, rows.count())))
          .map([cell = rows.whole().key_count - 1](Number number, const Row& row) {
            return std::pair(number, row[cell]);
          });
  const auto by_kept = quiet_join(dropped, ids).map([](Number row, Number kept, Id id) {
    return std::pair(kept, std::pair(row, id));
  });
  return quiet_join(by_kept, ids)
      .map([](Number, const std::pair<Number, Id>& row, Id kept) {
        return std::pair(row.first, std::pair(row.second, kept));
      })
      .values_by_key()
      .edge_to_writer(writer, WriteFields());
}

// The file is opened before the search, so that a bad name fails at once.
DroppedRows find_and_write_groups(const Table& table, NumberedTable& rows, const DedupOptions& options,
                                  const EmptyKeys& empty) {
  std::optional<DroppedRows> dropped;
  const auto edge_to = [&](RowWriter* writer) {
    dropped = find_dropped_rows(rows, options, empty);
    return options.id.empty() ? numbers_of_groups(*dropped, writer) : ids_of_groups(*dropped, rows, writer);
  };
  const std::string id = column_name(options.id);
  const Table groups =
      id.empty() ? to_table(table.job(), {schema_of<std::uint64_t, std::uint64_t>({"row", "kept"}), edge_to})
                 : keyed_result(table, {id, id}, {text_schema({"row", "kept"}), edge_to});
  groups.write(options.groups);
  return dropped.value();
}

Choice choose_first_rows(const Table& table, NumberedTable& rows, const DedupOptions& options) {
  const EmptyKeys empty(split_columns(options.key).size());
  const auto note_dropped = [&](std::uint64_t count) {
    table.job().note("dropped " + format_count(count, "duplicate row"));
    empty.warn(table.job(), rows.count());
  };
  if (!options.near && options.groups.empty()) {
    const NumberSet firsts = first_of_each_key(rows, key_cells(rows.whole(), options), empty);
    note_dropped(rows.count() - firsts.size());
    return only(firsts);
  }
  const DroppedRows pairs = options.groups.empty() ? find_dropped_rows(rows, options, empty)
                                                   : find_and_write_groups(table, rows, options, empty);
  const NumberSet dropped(pairs.map([](std::uint64_t row, std::uint64_t) { return row; }), rows.count());
  note_dropped(dropped.size());
  return all_but(dropped);
}

void check_dedup_options(const Context& context, const DedupOptions& options) {
  if (options.near && options.key.empty())
    throw UsageError("--near compares texts. Name their column, as in --key text.");
  if (options.near) NearOptions{.similarity = *options.near, .ngrams = options.ngrams}.check();
  if (options.groups.empty()) return;
  refuse_shared_name(context.settings, "--groups", options.groups);
  if (options.groups == "-" && context.settings.output.empty())
    throw UsageError("--groups and the rows would both go to standard output. Name a file for one of them.");
}

}  // namespace

void DedupOptions::declare(Arguments& add) {
  add.option("--key", key, "The columns that make rows duplicates. Without any, the whole row")
      .shown_as("COLUMN[,...]");
  add.option("--near", near, "Also join rows whose --key texts have this Jaccard similarity, such as 0.8")
      .shown_as("SIMILARITY");
  add.option("--ngrams", ngrams, "For --near, a text is its set of runs of N words").needs("--near");
  add.side_file("--groups", groups, "List each dropped row beside the kept one, by their numbers from 1");
  add.option("--id", id, "In --groups, name the rows by this column").shown_as("COLUMN").needs("--groups");
}

Table dedup(const Table& table, const DedupOptions& options) {
  check_dedup_options(table.context(), options);
  return choose_rows(table, columns_to_compare(options), [table, options](NumberedTable& rows) {
    return choose_first_rows(table, rows, options);
  });
}

const Registered<OnTable<DedupOptions, dedup>> kDedup("dedup", "Keep the first of equal or similar rows",
                                                      "corpus.jsonl --key text --near 0.8 -o clean.jsonl");

}  // namespace rankfold

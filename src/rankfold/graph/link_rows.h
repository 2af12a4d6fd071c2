// Which columns of a table hold its links, and how its rows become links.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/link_buffer.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"
#include "rankfold/table/row.h"

namespace rankfold {

class LinkRows {
 public:
  // `name` is the table's, for messages. Throws if it lacks a column, or may be read in two ways.
  // `computed` are the names that --let gives.
  LinkRows(std::string_view name, TableLayout layout, const EdgeOptions& options,
           std::span<const std::string> computed = {});

  // The cells that add() needs, in its order. Typed numbers may stay so.
  const std::vector<std::string>& columns() const { return columns_; }
  // Whether the table's columns are the two ends, then any weight, and nothing else.
  bool has_only_link_columns() const { return has_only_link_columns_; }
  bool is_target_first() const { return is_target_first_; }
  Ways ways() const { return ways_; }

  // Rejects those that are no links, and flushes the buffer.
  void add(const Rows& rows, LinkBuffer& links);
  // Throws BadRecord.
  void add(const Row& row, LinkBuffer& links);

 private:
  // Without copies, the cells must last until the buffer is flushed.
  template <bool kCopies>
  void add_row(const Row& row, LinkBuffer& links);
  std::string_view cell_text(const Row& row, std::size_t column);
  double weight_of(const Row& row);

  std::vector<std::string> columns_;
  bool is_weighted_ = false;
  Ways ways_ = Ways::kOne;
  bool has_direction_ = false;  // The last cell may say "Undirected", as in Gephi's tables.
  bool has_lone_vertices_ = false;
  bool may_have_header_ = false;
  bool has_only_link_columns_ = false;
  bool is_target_first_ = false;
  // For typed cells that must become text.
  RowBatch scratch_;
  std::array<std::string, 3> texts_;
};

// A finite number that is not negative. Throws BadRecord, with `remedy`.
double read_weight(std::string_view text, NumberStyle style = {}, std::string_view noun = "weight",
                   const char* remedy = "Fix the line");

}  // namespace rankfold

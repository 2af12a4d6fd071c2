// What is to be written, and what the sinks of the formats share.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/io/output/shard_cutter.h"
#include "rankfold/table/schema.h"

namespace rankfold {

struct TableOutput {
  std::string path;  // Empty or "-" for standard output.
  // Without names, the rows are written as plain lines, whatever the ending.
  std::vector<std::string> columns;
  bool for_spreadsheet = false;
  bool omit_header = false;
  ShardSize shard_size{};  // Applies if the name holds {}.
  bool is_direct = false;  // It is standard output, a device or a pipe.
  Schema schema{};         // Of the columns, if it is known. Each cell carries its own type.

  Column column(std::size_t index) const { return index < schema.size() ? schema[index] : Column(); }

  // Both throw UsageError. The second is for formats that find a cell by its column's name.
  void refuse_spreadsheet() const;
  void check_named_columns() const;
  // Likewise, for the formats that are not text. `title` names one in messages.
  void check_typed_file(std::string_view title) const;
  void require_plain_file(std::string_view title, std::string_view ending) const;
};

// Collective. For the formats whose rows are text.
std::unique_ptr<Destination> open_text_output(World& world, PagePool& pool, const TableOutput& output,
                                              RowFormat rows);

}  // namespace rankfold

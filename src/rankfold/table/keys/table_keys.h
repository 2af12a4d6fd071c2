// The columns of a table that counting jobs read: keys, their groups and their weights.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/table.h"

namespace rankfold {

// Records of a group and a key. Without `by` the group is empty; without `key`, the key is the whole record.
inline auto grouped_keys(const Table& table, const std::string& by, const std::string& key) {
  std::vector<std::string> columns;
  if (!by.empty()) columns.push_back(column_name(by));
  if (!key.empty()) columns.push_back(column_name(key));
  return (key.empty() ? table.select_with_record(columns) : table.select(columns))
      .map([is_grouped = !by.empty()](const Row& row) {
        return is_grouped ? std::pair(row[0], row[1]) : std::pair(std::string_view(""), row[0]);
      });
}

// Likewise, from the job's inputs.
inline auto read_grouped_keys(Job& job, const std::string& by, const std::string& key,
                              const TableOptions& options) {
  return grouped_keys(open_table(job, job.inputs(), options), by, key);
}

// An empty cell weighs 0. Throws BadRecord unless any other is a whole number from 0 to 2^64 - 1.
std::uint64_t whole_weight(const Row& row, std::size_t column);

}  // namespace rankfold

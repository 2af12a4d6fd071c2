// What a user says about how tables are read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rankfold {

enum class TableFormat : std::uint8_t { kText, kCsv, kTsv, kJsonl, kAccessLog, kHdf5 };

// What is not set is worked out for each file.
struct TableOptions {
  // What a row such as "Total,,1234" is.
  enum class Totals : std::uint8_t { kRefuse, kSkip, kKeep };

  std::optional<TableFormat> format;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  bool no_header = false;
  std::size_t skip_lines = 0;  // Above the header.
  Totals totals = Totals::kRefuse;
  std::string time_format;
  std::vector<std::string> where;  // Each is "COLUMN OP VALUE".

  bool operator==(const TableOptions&) const = default;
};

}  // namespace rankfold

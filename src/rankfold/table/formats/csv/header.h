// Finds the separator, the quoting and the header of separated text: tables, edge lists and lists.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/table/formats/layout.h"

namespace rankfold {

// What is usual in the files of a format. The options overrule it.
struct Convention {
  TableFormat format = TableFormat::kCsv;
  // Those that a file may have. A space stands for any run of spaces and tabs.
  std::string_view separators = ",\t;|";
  // If it is false, quotes are ordinary characters unless the first row starts with one.
  bool quoted = true;
  // A line above the table that starts with one of these is a comment, unless it could be a row.
  std::string_view comment_marks = "#";
  // Set for a format that has no titles and seldom a header: whether this first row is one.
  bool (*is_header)(std::span<const std::string> cells) = nullptr;
};

// For the text from head.text[start] on. Returns nothing if it needs a longer head, and throws if the text
// can be read in two ways. A first row of only numbers is data.
std::optional<TableLayout> detect_separated(const TableHead& head, std::size_t start,
                                            const TableOptions& options, const Convention& convention);

}  // namespace rankfold

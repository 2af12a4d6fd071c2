// The options of every job that reads tables.
#include <fmt/core.h>

#include "rankfold/base/error.h"
#include "rankfold/cli/arguments.h"
#include "rankfold/table/options.h"

namespace rankfold {
namespace {

char parse_delimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
    throw UsageError(
        fmt::format("--delimiter {}: expected tab, or one ASCII character that is not a quote.", text));
  }
  return text[0];
}

}  // namespace

void Arguments::delimiter(std::optional<char>& value) {
  option(
      "--delimiter", [&value](const std::string& text) { value = parse_delimiter(text); },
      "The separator of CSV, if not the one that its header uses")
      .shown_as("CHARACTER");
}

void Arguments::decimal_mark(std::optional<char>& value) {
  choice("--decimal", value, {{"point", '.'}, {"comma", ','}},
         "The decimal mark; the other then separates thousands");
}

void Arguments::table(TableOptions& options) {
  using enum TableFormat;
  choice("--format", options.format,
         {{"text", kText},
          {"csv", kCsv},
          {"tsv", kTsv},
          {"jsonl", kJsonl},
          {"access-log", kAccessLog},
          {"h5", kHdf5}},
         "The inputs' format, if their endings do not say");
  delimiter(options.delimiter);
  flag("--no-header", options.no_header, "The first row is data; the columns are named 1, 2, ...");
  option("--skip-lines", options.skip_lines, "Pass over this many lines at the start of each file");
  decimal_mark(options.decimal_mark);
  choice("--totals", options.totals,
         {{"skip", TableOptions::Totals::kSkip}, {"keep", TableOptions::Totals::kKeep}},
         "What to do with a row such as Total,,1234, which is otherwise refused");
  option("--time-format", options.time_format, "A strptime pattern for times, such as '%d/%m/%Y %H:%M'")
      .shown_as("PATTERN");
}

Arguments::Option Arguments::where(const std::string& name, std::vector<std::string>& tests,
                                   const std::string& rows) {
  return option(name, tests,
                fmt::format("Only {} that pass: = != < <= > >=, or ~ and !~ with a regular expression. "
                            "Repeat for \"and\"",
                            rows))
      .shown_as("'COLUMN OP VALUE'");
}

}  // namespace rankfold

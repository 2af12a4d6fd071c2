// The options of every job that reads tables.
#include <fmt/core.h>

#include "rankfold/base/error.h"
#include "rankfold/cli/arguments.h"
#include "rankfold/table/formats/format.h"

namespace rankfold {
namespace {

char parse_delimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text == "whitespace") return TableOptions::kWhitespace;
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
    throw UsageError(fmt::format(
        "--delimiter {}: expected tab, whitespace, or one ASCII character that is not a quote.", text));
  }
  return text[0];
}

}  // namespace

void Arguments::table_options(TableOptions& options, const std::string& side) {
  using Quote = TableOptions::Quote;
  using Totals = TableOptions::Totals;
  const auto name = [&](const char* bare) {
    return side.empty() ? fmt::format("--{}", bare) : fmt::format("--{}-{}", side, bare);
  };
  const auto help = [&](const char* text) {
    return side.empty() ? text : fmt::format("For the {} table alone", side);
  };
  std::vector<std::pair<std::string, std::optional<TableFormat>>> formats;
  for (const Format& format : all_formats()) {
    const bool is_offered = format.id != TableFormat::kPages || options.unnamed_format == TableFormat::kEdges;
    if (!format.name.empty() && is_offered) formats.emplace_back(format.name, format.id);
  }

  choice(name("format"), options.format, formats, help("The inputs' format, if their endings do not say"));
  option(
      name("delimiter"), [&options](const std::string& text) { options.delimiter = parse_delimiter(text); },
      help("The separator, if not the one that the header uses. With whitespace, any run of spaces and tabs"))
      .shown_as("CHARACTER");
  choice(name("quote"), options.quote,
         {{"double", Quote::kDouble}, {"backslash", Quote::kBackslash}, {"none", Quote::kNone}},
         help("How a quote is written inside quotes, in CSV and TSV alike; or that quotes are ordinary "
              "characters"));
  flag(name("header"), options.header, help("The first row names the columns, though it looks like data"));
  flag(name("no-header"), options.no_header, help("The first row is data; the columns are named 1, 2, ..."))
      .excludes(name("header"));
  option(name("names"), options.names, help("The file has no header, and these are its columns"))
      .shown_as("NAME[,...]")
      .excludes(name("header"));
  option(name("skip-lines"), options.skip_lines, help("Pass over this many lines at the start of each file"));
  option(name("comment"), options.comment, help("Pass over every line that starts so"));
  choice(name("decimal"), options.decimal_mark, {{"point", '.'}, {"comma", ','}},
         help("The decimal mark; the other then separates thousands"));
  choice(name("totals"), options.totals, {{"skip", Totals::kSkip}, {"keep", Totals::kKeep}},
         help("What to do with a row such as Total,,1234, which is otherwise refused"));
  option(name("na"), options.na,
         help("A cell with this text is missing, in place of NA, NULL and the like. Repeat for more"));
  option(name("types"), options.types,
         help("Give text columns a type, or auto for all that lose nothing by it"))
      .shown_as("COLUMN:TYPE[,...]");
  option(name("time-format"), options.time_format,
         help("A strptime pattern for times, such as '%d/%m/%Y %H:%M', or unix, unix-ms, unix-us or unix-ns"))
      .shown_as("PATTERN");
  option(name("let"), options.let,
         help("Add a computed column, such as 'total=price * quantity'. Repeat for more"))
      .shown_as("NAME=EXPRESSION");
  option(name("filter"), options.filter,
         help("Only rows for which this SQL expression is true, such as 'a < b or c is null'. Repeat for "
              "\"and\""))
      .shown_as("EXPRESSION");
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

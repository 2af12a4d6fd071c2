// Any bytes, as a file of any format, give rows, bad records or an Error: header detection, JSONL and logs.
#include <cstdlib>

#include "../support/table_checks.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  if (size < 1) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  const std::string_view text(data + 1, size - 1);
  const std::array paths = {"t.csv", "t.tsv", "t.jsonl", "t.log", "-"};
  const std::array<std::vector<std::string>, 4> columns = {
      {{}, {"a"}, {"a.b", "a", "b.0"}, {"url", "hour(time)"}}};
  const char* path = paths[(choice & 7U) % paths.size()];
  TableOptions options;
  options.no_header = (choice & 8) != 0;
  if ((choice & 16) != 0) options.comment = "//";
  if ((choice & 32) != 0) options.delimiter = TableOptions::kWhitespace;
  const std::string first(text.substr(0, text.find_first_of("\r\n")));
  if (find_invalid_utf8(text) == std::string_view::npos && !first.empty()) {
    // The second line is the first, with the rest of the input in place of one byte.
    const std::string_view rest = text.substr(std::min(first.size() + 1, text.size()));
    const std::string second =
        std::string(first).replace(choice % first.size(), 1, rest.substr(0, rest.find_first_of("\r\n")));
    if (find_invalid_utf8(second) == std::string_view::npos &&
        !checks::shapes_agree({first, second}, {"a.b", "b.1", "c"}, size % 2 == 0))
      std::abort();
  }
  try {
    // A head has not been checked for UTF-8, and may end anywhere. Blocks have.
    detect_layout({.path = path, .text = text, .whole = false}, options);
    if (find_invalid_utf8(text) == std::string_view::npos)
      checks::read_table(path, text, columns[choice >> 6], options);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

// Any bytes, as a list of links or a matrix, give rows, bad records or an Error. The kernel for integers must
// agree with the general parser on the lines that it takes.
#include <cstdlib>

#include "../support/table_checks.h"
#include "rankfold/table/formats/edges/integer_links.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

void check_integers(std::string_view text, const TableOptions& options) {
  const TableLayout layout = detect_layout({.path = "g", .text = text}, options).value();
  if (!may_have_integer_links(layout, options)) return;
  std::string lines = std::string(text.substr(layout.data_start)) + '\n';
  const std::size_t size = lines.size();
  lines.append(kParserPadding, '7');
  checks::Table links;
  const std::size_t taken =
      parse_integer_links({lines.data(), size}, layout, 1U << 30, [&](std::span<IntegerLink> some, auto) {
        for (const IntegerLink link : some)
          links.push_back({std::to_string(link.source), std::to_string(link.target)});
      });
  if (taken == 0) return;
  const TableQuery query(options, {layout.names[0], layout.names[1]});
  if (checks::read_block({lines.data(), taken - 1}, layout, query).rows != links) std::abort();
}

}  // namespace
}  // namespace rankfold

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  if (size < 1) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  const std::string_view text(data + 1, size - 1);
  TableOptions options{.unnamed_format = TableFormat::kEdges};
  if ((choice & 3) == 1) options.format = TableFormat::kAdjacency;
  if ((choice & 3) == 2) options.format = TableFormat::kMatrixMarket;
  options.header = (choice & 12) == 4;
  options.no_header = (choice & 12) == 8;
  if ((choice & 16) != 0) options.comment = "//";
  if ((choice & 32) != 0) options.delimiter = (choice & 64) != 0 ? ';' : TableOptions::kWhitespace;
  try {
    detect_layout({.path = "g", .text = text, .whole = false}, options);
    if (find_invalid_utf8(text) != std::string_view::npos) return 0;
    checks::read_table("g", text, {}, options);
    check_integers(text, options);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

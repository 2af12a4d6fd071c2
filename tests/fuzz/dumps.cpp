// Any text, as a MediaWiki dump, gives rows of UTF-8, bad records or an Error. The rows are the same whether
// it is one block or a block for each record.
#include <array>
#include <cstdlib>

#include "../support/table_checks.h"
#include "rankfold/io/input/block.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// A byte outside ASCII stands for one of these.
constexpr std::array kPieces{"<mediawiki xml:lang=\"de\">",
                             "</mediawiki>",
                             "<siteinfo><case>case-sensitive</case><namespaces><namespace "
                             "key=\"1\">T</namespace></namespaces></siteinfo>",
                             "<page><title>T:a</title>",
                             "<page><title>A</title><ns>0</ns><id>1</id>",
                             "<page>",
                             "</page>",
                             "<redirect />",
                             "<redirect title=\"B\"/>",
                             "<revision>",
                             "</revision>",
                             "<revision><id>7</id><timestamp>2004-05-29T06:20:10Z</timestamp><text>",
                             "</text></revision>",
                             "<text bytes=\"3\" id=\"1\"/>",
                             "<text deleted=\"deleted\"/>",
                             "<text>",
                             "</text>",
                             "<contributor><username>",
                             "</username></contributor>",
                             "<timestamp>2004-05-29T06:20:10+01:00</timestamp>",
                             "<model>css</model>",
                             "<content><text>x</text></content>",
                             "<logitem></logitem>",
                             "<![CDATA[",
                             "]]>",
                             "<!--",
                             "-->",
                             "&lt;",
                             "&#x",
                             "#REDIRECT [[",
                             "{{coord|1|2|display=title}}",
                             "é"};

std::string dump_of(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte < 0x80 ? std::string(1, c) : kPieces[byte % kPieces.size()];
  }
  return text;
}

checks::Table rows_of(std::string_view pages, std::size_t least_block, const TableLayout& layout,
                      const TableQuery& query) {
  checks::Table rows;
  const RowSink sink{.use =
                         [&](const Rows& some) {
                           for (std::size_t row = 0; row < some.size; ++row)
                             rows.emplace_back(some[row].cells().begin(), some[row].cells().end());
                         },
                     .reject = [](const char*, const BadRecord&) {}};
  TableScanner scanner(query, "d", layout, sink);
  const auto next_mark = [&](std::size_t from) {
    return std::min(
        {pages.find(kDumpOutline.heading, from), pages.find(kDumpOutline.entry, from), pages.size()});
  };
  for (std::size_t start = 0, end = 0; start < pages.size(); start = end) {
    end = next_mark(start + least_block);
    const std::size_t page = start > 0 ? pages.rfind(kDumpOutline.heading, start - 1) : 0;
    std::vector<char> padded(end - start + kParserPadding, '<');
    const Block block{.text = {padded.data(), pages.copy(padded.data(), end - start, start)},
                      .segment = {},
                      .heading = start > 0 ? pages.substr(page, next_mark(page + 1) - page) : "",
                      .ends_file = end == pages.size()};
    scanner.begin_block(block);
    scanner.scan(block.text);
  }
  return rows;
}

}  // namespace
}  // namespace rankfold

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  if (size < 1) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  std::string text = dump_of({data + 1, size - 1});
  if ((choice & 4) == 0) text = "<mediawiki>" + text + "</page></mediawiki>";
  TableOptions options{.format = TableFormat::kMediaWiki};
  options.wiki_rows = static_cast<TableOptions::WikiRows>(choice & 3);
  if ((choice & 8) != 0) options.filter = {"lon is null and bytes > 2"};
  try {
    detect_layout({.path = "d", .text = text, .whole = false}, options);
    const TableLayout layout = detect_layout({.path = "d", .text = text}, options).value();
    const TableQuery query(
        options, (choice & 16) != 0 ? Selection{.all_columns = layout.names} : Selection{layout.names});
    const std::string_view pages = std::string_view(text).substr(layout.data_start);
    const checks::Table rows = rows_of(pages, pages.size(), layout, query);
    if (rows != rows_of(pages, 1, layout, query)) std::abort();
    for (const auto& row : rows) {
      for (const std::string& cell : row) {
        if (find_invalid_utf8(cell) != std::string_view::npos) std::abort();
      }
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

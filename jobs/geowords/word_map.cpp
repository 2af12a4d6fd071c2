#include "rankfold/jobs/geowords/word_map.h"

#include <fmt/core.h>

#include <iterator>

namespace rankfold {
namespace {

#include "word_map.inc"

}  // namespace

WordMapPage::WordMapPage(std::uint64_t all_rows)
    : html_(fmt::format(R"({}<script type="text/plain" id="rows" data-all="{}" data-shown="{}">)", kPage,
                        all_rows, kShownOfTile)) {}

void WordMapPage::add(Tile tile, std::string_view word, Association found) {
  const auto out = std::back_inserter(html_);
  fmt::format_to(out, "\n{} {} {:.2f} {:.6g} ", tile.quadkey(), found.count, found.pmi, found.score);
  // Escaped as in a URL, so that no word can end its row or the element that holds it.
  for (const char byte : word) {
    if (byte == '<' || byte == '%' || static_cast<std::uint8_t>(byte) <= ' ') {
      fmt::format_to(out, "%{:02x}", int{byte});
    } else {
      html_ += byte;
    }
  }
}

std::string WordMapPage::finish() && {
  fmt::format_to(
      std::back_inserter(html_),
      "</script>\n<script type=\"text/plain\" id=\"outline\">\n{}</script>\n<script>\n{}</script>\n",
      kOutline, kScript);
  return std::move(html_);
}

}  // namespace rankfold

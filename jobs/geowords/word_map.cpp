#include "rankfold/jobs/geowords/word_map.h"

#include <fmt/core.h>

#include <iterator>

namespace rankfold {
namespace {

#include "word_map.inc"

// As in a URL, so that no text can end its row, its attribute or the element that holds it.
void append_escaped(std::string& html, std::string_view text) {
  for (const char byte : text) {
    if (std::string_view("<%\"&").find(byte) != std::string_view::npos ||
        static_cast<std::uint8_t>(byte) <= ' ') {
      fmt::format_to(std::back_inserter(html), "%{:02x}", int{byte});
    } else {
      html += byte;
    }
  }
}

}  // namespace

WordMapPage::WordMapPage(std::uint64_t all_rows, std::string_view filters)
    : html_(
          fmt::format(R"({}<script type="text/plain" id="rows" data-all="{}" data-shown="{}" data-filters=")",
                      kPage, all_rows, kShownOfTile)) {
  append_escaped(html_, filters);
  html_ += "\">";
}

void WordMapPage::add(Tile tile, std::string_view word, Association found) {
  fmt::format_to(std::back_inserter(html_), "\n{} {} {:.2f} {:.6g} ", tile.quadkey(), found.count, found.pmi,
                 found.score);
  append_escaped(html_, word);
}

std::string WordMapPage::finish() && {
  fmt::format_to(
      std::back_inserter(html_),
      "</script>\n<script type=\"text/plain\" id=\"outline\">\n{}</script>\n<script>\n{}{}{}</script>\n",
      kOutline, kData, kView, kScript);
  return std::move(html_);
}

}  // namespace rankfold

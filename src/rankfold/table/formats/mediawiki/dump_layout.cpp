// What the start of a dump shows.
#include <fmt/core.h>

#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/mediawiki/frame.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/table/formats/mediawiki/xml.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// A siteinfo has a few KiB.
constexpr std::size_t kLongestDumpHead = 256 * kKiB;

struct DumpColumn {
  std::string_view name;
  CellType type = CellType::kText;
};
// In the order of DumpField.
constexpr std::array<DumpColumn, 14> kDumpColumns{{{"id", CellType::kInteger},
                                                   {"title"},
                                                   {"namespace", CellType::kInteger},
                                                   {"redirect"},
                                                   {"revision", CellType::kInteger},
                                                   {"timestamp", CellType::kTime},
                                                   {"contributor"},
                                                   {"comment"},
                                                   {"bytes", CellType::kInteger},
                                                   {"wikitext"},
                                                   {"text"},
                                                   {"lon", CellType::kDouble},
                                                   {"lat", CellType::kDouble},
                                                   {"links"}}};

bool wants_articles(const TableOptions& options) {
  return options.wiki_rows == TableOptions::WikiRows::kPages ||
         options.wiki_rows == TableOptions::WikiRows::kArticles;
}

[[noreturn]] void refuse_other_text(const TableHead& head, std::size_t start, const TableOptions& options) {
  const std::string_view text = xml::after_filler(head.text.substr(start));
  const std::size_t at = head.text.size() - text.size();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    head.refuse_at(at, "the text is UTF-16. Pass --encoding utf-16.");
  if (xml::starts_with_tag(text, "page")) {
    head.refuse_at(at,
                   "these are pages of a dump without its start, which names the wiki's namespaces. Pass the "
                   "whole dump.");
  }
  head.refuse_at(
      at,
      fmt::format("this is not a MediaWiki dump, for it starts with {} and not with <mediawiki>. {}{}",
                  excerpt(text.substr(0, text.find_first_of("\r\n"))),
                  text.starts_with('<') ? "rankfold reads no other XML as a table. " : "",
                  wants_articles(options)
                      ? "Leave it out of a job on dumps, or pass --format text to read all files as lines."
                      : "Pass --format text to read its lines."));
}

// `text` lies in the head, and is all that comes before the first page.
WikiSiteInfo site_info_of(const TableHead& head, std::string_view text) {
  std::optional<WikiSiteInfo> site;
  try {
    read_frame(text, site);
  } catch (const BadRecord& cause) {
    head.refuse_at(
        static_cast<std::size_t>(text.data() - head.text.data()),
        fmt::format("{}.{}", cause.what(), cause.remedy().empty() ? "" : " Fix the start of the dump."));
  }
  return std::move(site).value();
}

// Throws unless a file without pages is a whole dump of pages.
void check_without_pages(const TableHead& head, std::size_t start) {
  if (const std::size_t item = head.text.find("<logitem>", start); item != std::string_view::npos) {
    head.refuse_at(item,
                   "this is a dump of the wiki's log, which has no pages. Pass one of pages, such as "
                   "pages-articles or stub-meta-history.");
  }
  if (head.whole && !ends_dump(head.text.substr(start))) {
    const std::size_t last = head.text.find_last_not_of(" \t\r\n");
    head.refuse_at(last == std::string_view::npos ? 0 : last, fmt::format("{}.", cut_off_dump().what()));
  }
}

bool has_only_empty_texts(std::string_view pages) {
  const std::size_t tag = pages.find("<text ");
  const std::size_t end = pages.find('>', tag);
  return end != std::string_view::npos && pages[end - 1] == '/' &&
         pages.find("</text>") == std::string_view::npos;
}

}  // namespace

bool has_xml_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1).find(".xml") != std::string_view::npos;
}

bool starts_as_xml(std::string_view path, std::string_view text) {
  return xml::stripped(text).starts_with(has_xml_name(path) ? "<" : "<?xml");
}

bool starts_as_dump(std::string_view text) {
  return xml::starts_with_tag(xml::after_filler(text.substr(0, kDumpSignLength)), "mediawiki");
}

bool is_first_tag_cut_off(std::string_view text) {
  return std::string_view("<mediawiki").starts_with(xml::stripped(xml::after_filler(text)));
}

std::optional<TableLayout> detect_dump(const TableHead& head, std::size_t start,
                                       const TableOptions& options) {
  const std::string_view text = head.text.substr(start);
  if (!xml::starts_with_tag(xml::after_filler(text), "mediawiki") &&
      !(head.whole && is_first_tag_cut_off(text)))
    refuse_other_text(head, start, options);
  const std::string_view frame = text.substr(0, text.find(kDumpOutline.heading));
  if (frame.size() == text.size()) {
    check_without_pages(head, start);
    if (!head.whole && text.size() < kLongestDumpHead) return std::nullopt;
    if (!head.whole) {
      site_info_of(head, frame);
      head.refuse_at(start, "the start of the dump is followed by no <page>. Fix the start of the dump.");
    }
  }
  const WikiSiteInfo info = site_info_of(head, frame);

  TableLayout layout{.format = TableFormat::kMediaWiki, .data_start = start + frame.size()};
  const bool has_links = wants_articles(options);
  layout.dump = std::make_shared<DumpLayout>(
      DumpLayout{.site_info = info,
                 .site = WikiSite(info),
                 .rows = has_links ? options.wiki_rows : TableOptions::WikiRows::kRevisions,
                 .starts_without_texts = has_only_empty_texts(text.substr(frame.size()))});
  for (const auto& [name, type] : std::span(kDumpColumns).first(kDumpColumns.size() - (has_links ? 0 : 1))) {
    const auto field = static_cast<DumpField>(layout.names.size());
    if (needs_content(field)) layout.deferred.push_back(layout.names.size());
    layout.names.emplace_back(name);
    layout.types.push_back(type);
  }
  return layout;
}

}  // namespace rankfold

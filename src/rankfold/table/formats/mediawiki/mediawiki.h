// MediaWiki's XML exports. Each revision is a row. docs/mediawiki.md is the reference.
#pragma once

#include <cstdint>

#include "rankfold/io/input/outline.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/wiki/site.h"

namespace rankfold {

// XML escapes every "<" of a text, so neither mark can occur in one.
inline constexpr Outline kDumpOutline{.heading = "<page>", .entry = "<revision>"};

// Only pages and articles have the last one.
enum class DumpField : std::uint8_t {
  kId,
  kTitle,
  kNamespace,
  kRedirect,
  kRevision,
  kTimestamp,
  kContributor,
  kComment,
  kBytes,
  kWikitext,
  kText,
  kLon,
  kLat,
  kLinks
};

// Whether the field may come of the revision's text. Such fields are deferred.
constexpr bool needs_content(DumpField field) {
  return field == DumpField::kRedirect || field >= DumpField::kBytes;
}

struct DumpLayout {
  WikiSiteInfo site_info;
  WikiSite site;
  TableOptions::WikiRows rows = TableOptions::WikiRows::kRevisions;
  bool starts_without_texts = false;  // As a stub dump does.
};

// The wikitext, the reader's buffers for a text of markup alone, and the prose and links in the batch.
inline constexpr std::size_t kDumpParserCopies = 20;
// Only so many bytes of a file decide whether it is a dump.
inline constexpr std::size_t kDumpSignLength = 4096;

// Whether the file's own name has ".xml" in it, as in pages-articles1.xml-p1p41242.bz2.
bool has_xml_name(std::string_view path);
// These take the first text of a file.
bool starts_as_xml(std::string_view path, std::string_view text);
bool starts_as_dump(std::string_view text);
// Whether a dump that is cut off within its first tag would give this whole text.
bool is_first_tag_cut_off(std::string_view text);

std::optional<TableLayout> detect_dump(const TableHead& head, std::size_t start, const TableOptions& options);
std::unique_ptr<RecordParser> make_dump_parser(const TableLayout& layout, const ParserRequest& request);

}  // namespace rankfold

#include "rankfold/table/formats/mediawiki/content.h"

#include <algorithm>
#include <bit>

#include "rankfold/table/cell.h"
#include "rankfold/table/formats/mediawiki/xml.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

using ContentState = RevisionContent::State;

enum : WikitextPart { kProsePart = 1, kLinksPart = 2, kCoordinatesPart = 4 };

WikitextPart part_for(DumpField field) {
  if (field == DumpField::kLon || field == DumpField::kLat) return kCoordinatesPart;
  if (field == DumpField::kText) return kProsePart;
  return field == DumpField::kLinks ? WikitextPart{kLinksPart} : 0;
}

template <class Number>
std::string_view number_cell(const CellSource& source, CellType type, Number number, RowBatch& batch) {
  char* const bytes = batch.allocate(sizeof number);
  const std::string_view cell(bytes, store(bytes, number));
  return source.is_typed ? cell : text_of(type, cell, batch);
}

void require_text(const CellSource& source, const RevisionContent& content) {
  if (content.state != ContentState::kStub || !source.is_named) return;
  throw BadRecord(
      "the job needs the text of this revision, and a stub dump has none. Pass a dump with text, such as "
      "pages-articles or pages-meta-history",
      "");
}

// A dump does not list its language's words for REDIRECT. They are written in capitals, where the script has
// any, and that tells them from the first item of a numbered list.
bool is_redirect_word(std::string_view word) {
  constexpr std::size_t kShortest = 4;
  const auto is_capital = [](char c) { return (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; };
  return equal_ignoring_case(word, "redirect") ||
         (word.size() >= kShortest && std::ranges::all_of(word, is_capital));
}

}  // namespace

std::string_view dump_cell(const CellSource& source, std::optional<std::string_view> text) {
  return text.value_or(source.is_typed ? kMissingText : "");
}

std::string_view dump_cell(const CellSource& source, std::optional<std::int64_t> number, RowBatch& batch) {
  return number ? number_cell(source, CellType::kInteger, *number, batch) : "";
}

ContentReader::ContentReader(WikiSite site, std::span<const CellSource> sources)
    : site_(std::move(site)), reader_(site_) {
  for (const CellSource& source : sources) wanted_ |= part_for(static_cast<DumpField>(source.field));
}

std::string_view ContentReader::cell(const CellSource& source, RevisionContent& content, RowBatch& batch) {
  using enum DumpField;
  const auto field = static_cast<DumpField>(source.field);
  if (field == kBytes) {
    if (!content.bytes) require_text(source, content);
    if (!content.bytes && content.has_text())
      content.bytes = static_cast<std::int64_t>(wikitext(content).size());
    return dump_cell(source, content.bytes, batch);
  }
  if (field == kRedirect) {
    if (content.redirect == RedirectSign::kFlag) require_text(source, content);
    const std::string_view target =
        content.redirect > RedirectSign::kTarget ? batch.keep(target_in_text(content)) : content.target;
    return dump_cell(source, target.empty() ? std::nullopt : std::optional(target));
  }

  require_text(source, content);
  const bool is_number = field == kLon || field == kLat;
  if (!content.has_text() || (field != kWikitext && !content.is_wikitext))
    return is_number ? "" : dump_cell(source, std::nullopt);
  if (field == kWikitext) {
    if (content.state == ContentState::kEscaped)
      content.text = xml::unescape(content.text, batch.allocate(content.text.size()));
    content.state = ContentState::kUnescaped;
    return content.text;
  }
  read(content, part_for(field), batch);
  const WikitextContent& parts = content.read;
  if (!is_number) return field == kText ? parts.prose : parts.links;
  if (!parts.coordinates) return "";
  return number_cell(source, CellType::kDouble,
                     field == kLon ? parts.coordinates->lon : parts.coordinates->lat, batch);
}

std::string ContentReader::target_in_text(const RevisionContent& content) {
  if (!content.has_text() || !content.is_wikitext || !xml::stripped(content.text).starts_with('#')) return "";
  const std::string_view text = xml::stripped(wikitext(content)).substr(1);
  const std::size_t open = text.find("[[");
  const std::size_t close = text.find("]]", open);
  if (close == std::string_view::npos) return "";
  std::string_view word = xml::stripped(text.substr(0, open));
  if (word.ends_with(':')) word = xml::stripped(word.substr(0, word.size() - 1));
  if (content.redirect == RedirectSign::kUnknown && (xml::is_space(text[0]) || !is_redirect_word(word)))
    return "";
  const std::string_view link = text.substr(open + 2, close - open - 2);
  return site_.title_of(link.substr(0, link.find('|')));
}

void ContentReader::shrink() {
  if (reader_.bytes_held() + room_.capacity() <= 2 * kMiB) return;
  reader_ = WikitextReader(site_);
  std::string().swap(room_);
}

std::string_view ContentReader::wikitext(const RevisionContent& content) {
  return content.state == ContentState::kEscaped ? xml::unescape(content.text, room_) : content.text;
}

// One pass gives all parts. But where a test of one part drops most rows, the others wait until they are
// asked for.
void ContentReader::read(RevisionContent& content, WikitextPart part, RowBatch& batch) {
  const bool is_first = content.parts_asked == 0;
  const bool waits = is_first && 2 * asked_again_ < asked_;
  asked_ += is_first ? 1 : 0;
  asked_again_ += std::has_single_bit(content.parts_asked) && content.parts_asked != part ? 1 : 0;
  content.parts_asked |= part;
  if ((content.parts_read & part) != 0) return;

  const WikitextPart parts = waits ? part : wanted_ & ~content.parts_read;
  const WikitextParts named{.prose = (parts & kProsePart) != 0,
                            .links = (parts & kLinksPart) != 0,
                            .coordinates = (parts & kCoordinatesPart) != 0};
  const WikitextContent found = reader_.read(wikitext(content), named);
  if (named.prose) content.read.prose = batch.keep(found.prose);
  if (named.links) content.read.links = batch.keep(found.links);
  if (named.coordinates) content.read.coordinates = found.coordinates;
  content.parts_read |= parts;
}

}  // namespace rankfold

#include "rankfold/table/formats/mediawiki/records.h"

#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/table/formats/mediawiki/xml.h"

namespace rankfold {

DumpRecord first_record(std::string_view block) {
  constexpr std::size_t kNone = std::string_view::npos;
  constexpr std::string_view kPageEnd = "</page>";
  DumpRecord record{.text = block, .is_heading = block.starts_with(kDumpOutline.heading)};
  std::size_t page_end = kNone;
  // After a comment or CDATA, what looks like a tag may be none.
  bool seeks_content = !record.is_heading;
  for (std::size_t at = block.find('<', 1), next = 0; at != kNone; at = next) {
    const std::string_view tag = block.substr(at);
    if (tag.starts_with(kDumpOutline.entry) || tag.starts_with(kDumpOutline.heading)) {
      record.text = block.substr(0, at);
      break;
    }
    next = block.find('<', at + 1);
    if (tag.starts_with(kPageEnd)) {
      page_end = std::min(page_end, at);
      seeks_content = false;
    } else if (tag.starts_with("<!") || tag.starts_with("<?")) {
      seeks_content = false;
    } else if (seeks_content && tag.starts_with("<text") && xml::starts_with_tag(tag, "text")) {
      seeks_content = false;
      const std::size_t tag_end = tag.substr(0, next - at).find('>');
      if (next == kNone || tag_end == kNone || !block.substr(next).starts_with("</text>")) continue;
      record.content = tag.substr(tag_end + 1, next - at - tag_end - 1);
      record.content_tag = at;
    }
  }
  record.elements = record.text.substr(0, page_end);
  if (record.is_heading) record.elements.remove_prefix(kDumpOutline.heading.size());
  if (page_end != kNone) record.after_page = record.text.substr(page_end + kPageEnd.size());
  return record;
}

}  // namespace rankfold

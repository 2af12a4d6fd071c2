// Finds the elements of a page and of a revision in their records, by MediaWiki's export schemas. Those that
// no column shows, such as <upload>, <restrictions> and the <content> of other slots, are passed over.
// Everything here throws BadRecord.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/table/formats/mediawiki/content.h"
#include "rankfold/table/formats/mediawiki/records.h"
#include "rankfold/table/formats/mediawiki/xml.h"

namespace rankfold {

struct DumpPage {
  std::optional<std::int64_t> id;
  std::string title;
  std::int64_t space = 0;
  RedirectSign redirect = RedirectSign::kNone;
  std::string target;
};

// A view that it gives lasts until the next call.
class ElementReader {
 public:
  explicit ElementReader(const DumpLayout& dump) : dump_(dump) {}

  void read_page(const DumpRecord& heading, DumpPage& page);

  // The rest are of the revision that this has found.
  void find_revision(const DumpRecord& record);
  std::optional<std::int64_t> revision_id() { return integer_in(found_.id); }
  std::string_view timestamp() { return xml::stripped(xml::text_in(found_.timestamp, room_)); }
  std::optional<std::string_view> contributor();
  std::optional<std::string_view> comment() { return unless_empty(found_.comment); }
  // Without what the page says. A text that is not in the block is kept in `batch`.
  RevisionContent content(RowBatch& batch);

  std::size_t bytes_held() const { return fragment_.bytes_held() + room_.capacity(); }

 private:
  struct Found {
    pugi::xml_node id, timestamp, contributor, comment, model, format, text;
    std::optional<std::string_view> escaped_text;  // If the parser was spared it.
  };

  std::optional<std::int64_t> integer_in(pugi::xml_node element);
  std::optional<std::string_view> unless_empty(pugi::xml_node element);

  const DumpLayout& dump_;
  xml::Fragment fragment_;
  Found found_;
  std::string room_;
};

}  // namespace rankfold

// A synthetic wiki as a MediaWiki XML export. A row is a revision, so even one page's history is made by all
// ranks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/jobs/generate.h"
#include "rankfold/jobs/generate/wiki_pages.h"

namespace rankfold::synthetic {

class WikiDump {
 public:
  // Throws UsageError if the options contradict each other.
  explicit WikiDump(const GenerateWikiOptions& options);

  // The revision with the tags that open before it and close after it, and without the last line end. It is
  // valid until the next call. Row 0 of a dump without rows is the whole of that dump.
  std::string_view row(std::uint64_t number);

 private:
  std::uint64_t first_row(std::uint64_t page) const;
  std::uint64_t page_of(std::uint64_t row) const;
  void open_page(std::uint64_t page);
  void add_revision(std::uint64_t page, std::uint64_t row);

  GenerateWikiOptions options_;
  WikiPages pages_;
  std::string xml_;
  std::string piece_;
};

}  // namespace rankfold::synthetic

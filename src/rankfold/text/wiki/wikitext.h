// Takes the prose, the links and the coordinates from a page's wikitext, by the rules of docs/wikitext.md.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "rankfold/text/wiki/site.h"

namespace rankfold {

struct WikitextParts {
  bool prose = false;
  bool links = false;
  bool coordinates = false;
};

// In degrees.
struct WikiCoordinates {
  double lon = 0;
  double lat = 0;

  bool operator==(const WikiCoordinates&) const = default;
};

// The views last until the reader's next call. What was not wanted is empty.
struct WikitextContent {
  std::string_view prose;
  // The normalised title of each link, with repeats, each ended by a line feed.
  std::string_view links;
  std::optional<WikiCoordinates> coordinates;
};

// Time and memory are linear in the length of the text, whatever it holds.
class WikitextReader {
 public:
  explicit WikitextReader(const WikiSite& site);
  WikitextReader(WikitextReader&&) noexcept;
  WikitextReader& operator=(WikitextReader&&) noexcept;
  ~WikitextReader();

  // `wikitext` is free of XML's escapes, and need not be padded. If it is UTF-8, so are the results.
  // Throws BadRecord if it has 2 GiB or more.
  WikitextContent read(std::string_view wikitext, WikitextParts wanted);

  // The memory that the reader holds now, for its owner to lease: about 3 bytes for each byte of the longest
  // text so far, and up to 16 if that was nothing but markup.
  std::size_t bytes_held() const;

 private:
  class Pass;
  std::unique_ptr<Pass> pass_;
};

}  // namespace rankfold

// Cuts a block of a dump into records, as kDumpOutline defines them, and finds their parts.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace rankfold {

struct DumpRecord {
  std::string_view text;
  bool is_heading = false;
  // Those of the page's elements that the record holds.
  std::string_view elements{};
  // If the record ends its page: what follows the end tag.
  std::optional<std::string_view> after_page{};
  // The content of the first <text> among the elements, if it has nothing but characters. It is most of a
  // dump, and the XML parser is spared it.
  std::optional<std::string_view> content{};
  std::size_t content_tag = 0;  // Where in `elements` that <text> starts.
};

// `block` starts with a mark.
DumpRecord first_record(std::string_view block);

}  // namespace rankfold

// The links of one Markdown or HTML page, and where in its folder they point.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

enum class PageKind : std::uint8_t { kMarkdown, kHtml };

// By the file's ending; nothing if it is not a page.
std::optional<PageKind> page_kind(std::string_view path);

// The paths that the page at `path` links to, in its order, without anchors and queries. Both are relative to
// the site's folder. Links that leave the folder, and jumps within the page, are left out.
std::vector<std::string> linked_paths(std::string_view path, std::string_view text, PageKind kind);

// What a link to `path` can mean if no page has that name, likeliest first: the Markdown behind an .html, a
// page named without its ending, or a folder's front page.
std::vector<std::string> page_candidates(const std::string& path);

}  // namespace rankfold

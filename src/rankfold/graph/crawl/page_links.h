// The links of one Markdown or HTML page, and where in its folder they point.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

enum class PageKind : std::uint8_t { kMarkdown, kHtml };

// By the file's ending; nothing if it is not a page.
std::optional<PageKind> page_kind(std::string_view path);

struct PageLink {
  std::string path;  // Relative to the site's folder, without anchor and query.
  std::string name;  // For a wiki link, which may mean a page in any folder: as wiki_name() gives it.
};

// Calls f for the links of the page at `path`, in its order. Those that leave the folder, and jumps within
// the page, are left out. Throws BadRecord, before any call, for Markdown whose references multiply its size,
// or whose lists are thousands deep.
void for_each_link(std::string_view path, std::string_view text, PageKind kind,
                   const std::function<void(const PageLink&)>& f);

// An upper estimate of the memory that this stretch of a page takes, with its parser's and its links'.
std::uint64_t parsing_bytes(std::string_view text, PageKind kind);

// The form in which a wiki link and the end of a page's path are compared.
std::string wiki_name(std::string_view path);

// What a link to `path` can mean if no page has that name, likeliest first: the Markdown behind an .html, a
// page named without its ending, or a folder's front page.
std::vector<std::string> page_candidates(const std::string& path);

}  // namespace rankfold

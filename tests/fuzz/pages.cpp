// Any Markdown or HTML gives links, and no path but a wiki link's name leaves the site's folder.
#include <cstdlib>
#include <stdexcept>

#include "rankfold/graph/crawl/page_links.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  const std::string_view text(data, size);
  if (find_invalid_utf8(text) != std::string_view::npos) return 0;
  try {
    for_each_link("a/b.md", text, size % 4 == 0 ? PageKind::kHtml : PageKind::kMarkdown,
                  [](const PageLink& link) {
                    const bool leaves = link.path.starts_with("../") || link.path.starts_with('/');
                    if (leaves && link.name.empty()) std::abort();
                    page_candidates(link.path);
                  });
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

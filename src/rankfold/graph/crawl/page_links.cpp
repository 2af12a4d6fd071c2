#include "rankfold/graph/crawl/page_links.h"

#include <fmt/core.h>
#include <md4c.h>

#include <algorithm>
#include <filesystem>
#include <new>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/graph/crawl/generators.h"
#include "rankfold/graph/crawl/html_links.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/lines.h"
#include "rankfold/text/percent.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

// Marks a link that gives the name of a page, and not its path.
constexpr std::string_view kByName = "rankfold-name:";

// A Markdown page cut down to its links and its raw HTML, so that one parser reads entities, comments and
// <a href> for both kinds of page.
class MarkdownSkeleton {
 public:
  static std::string of(std::string_view markdown) {
    MarkdownSkeleton skeleton;
    skeleton.href_room_ = (2 * markdown.size()) + (4 * kMiB);
    MD_PARSER parser{};
    parser.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_WIKILINKS;
    parser.enter_block = parser.leave_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
    parser.enter_span = enter_span;
    parser.leave_span = leave_span;
    parser.text = text;
    if (md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, &skeleton) != 0) {
      throw std::bad_alloc();
    }
    if (skeleton.href_room_ == 0) {
      throw BadRecord("the page's references expand to more than twice its size", "Split the page");
    }
    return std::move(skeleton.html_);
  }

 private:
  static int enter_span(MD_SPANTYPE type, void* detail, void* self) {
    auto& skeleton = *static_cast<MarkdownSkeleton*>(self);
    if (type == MD_SPAN_IMG) ++skeleton.open_images_;
    if (type == MD_SPAN_A && skeleton.open_images_ == 0) {
      skeleton.add_link("", static_cast<const MD_SPAN_A_DETAIL*>(detail)->href);
    }
    if (type == MD_SPAN_WIKILINK && skeleton.open_images_ == 0) {
      skeleton.add_link(kByName, static_cast<const MD_SPAN_WIKILINK_DETAIL*>(detail)->target);
    }
    return 0;
  }

  static int leave_span(MD_SPANTYPE type, void* /*detail*/, void* self) {
    if (type == MD_SPAN_IMG) --static_cast<MarkdownSkeleton*>(self)->open_images_;
    return 0;
  }

  static int text(MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
    auto& skeleton = *static_cast<MarkdownSkeleton*>(self);
    if (type == MD_TEXT_HTML && skeleton.open_images_ == 0) skeleton.html_.append(text, size);
    return 0;
  }

  void add_link(std::string_view mark, const MD_ATTRIBUTE& href) {
    href_room_ -= std::min<std::size_t>(href_room_, href.size);
    if (href_room_ == 0) return;
    html_.append("<a href=\"").append(mark);
    for (size_t part = 0; href.size > 0 && href.substr_offsets[part] < href.size; ++part) {
      for (MD_OFFSET at = href.substr_offsets[part]; at < href.substr_offsets[part + 1]; ++at) {
        const char c = href.text[at];
        if (c == '"') {
          html_ += "&quot;";
        } else if (c == '&' && href.substr_types[part] != MD_TEXT_ENTITY) {
          html_ += "&amp;";
        } else {
          html_ += c;
        }
      }
    }
    html_ += "\"></a>";
  }

  std::string html_;
  std::size_t href_room_ = 0;  // A reference repeats its address, however long.
  int open_images_ = 0;        // An image's description is plain text, whatever it holds.
};

// At least as many lists as `line` lies in, if it starts an item; otherwise 0.
std::size_t list_depth(std::string_view line) {
  std::size_t columns = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    columns += c == '\t' ? 4 : 1;
    if (c == ' ' || c == '\t' || c == '>') continue;
    const std::size_t digits = count_leading_digits(line.substr(at));
    at += digits;
    if (line.substr(at, 1).find_first_of(digits > 0 ? ".)" : "-+*") != 0 ||
        !trim(line.substr(at + 1, 1)).empty())
      break;
    depth = (columns + 1) / 2;
  }
  return depth;
}

// md4c looks at every open list for each blank line.
void refuse_deep_lists(std::string_view markdown) {
  constexpr std::size_t kDeepest = 2000;
  std::size_t number = 0;
  for_each_line(markdown, [&](std::string_view line) {
    ++number;
    if (list_depth(line) > kDeepest) {
      throw BadRecord(fmt::format("line {} has a list item more than {} columns in", number, 2 * kDeepest),
                      "Fix the page");
    }
  });
}

// The part of `href` that names a file.
std::string_view without_anchor(std::string_view href) {
  constexpr std::string_view kSpace = " \t\n\f\r";
  href = href.substr(0, href.find_first_of("#?"));
  href.remove_prefix(std::min(href.find_first_not_of(kSpace), href.size()));
  return href.substr(0, href.find_last_not_of(kSpace) + 1);
}

// Nothing if `href` leads out of the site's folder. The folder itself is the empty path.
std::optional<std::string> resolve(const std::filesystem::path& from, std::string_view href) {
  const bool has_scheme = href.find(':') < href.find('/');
  if (has_scheme || href.starts_with("//")) return std::nullopt;
  std::string slashed(href);
  std::ranges::replace(slashed, '\\', '/');
  const std::filesystem::path target = percent_decoded(slashed);
  const std::filesystem::path path =
      (target.is_absolute() ? target.relative_path() : from.parent_path() / target).lexically_normal();
  if (!path.empty() && *path.begin() == "..") return std::nullopt;
  return path == "." ? "" : path.string();
}

}  // namespace

std::optional<PageKind> page_kind(std::string_view path) {
  const std::string_view ending = path.substr(std::min(path.rfind('.'), path.size()));
  const auto is = [&](std::string_view known) { return equal_ignoring_case(ending, known); };
  if (is(".md") || is(".markdown")) return PageKind::kMarkdown;
  if (is(".html") || is(".htm") || is(".xhtml")) return PageKind::kHtml;
  return std::nullopt;
}

void for_each_link(std::string_view path, std::string_view text, PageKind kind,
                   const std::function<void(const PageLink&)>& f) {
  if (kind == PageKind::kMarkdown) refuse_deep_lists(text);
  const std::string skeleton =
      kind == PageKind::kHtml ? "" : MarkdownSkeleton::of(without_generator_syntax(text));
  const std::string_view html = kind == PageKind::kHtml ? text : skeleton;
  // The first <base> holds for the links before it too.
  std::optional<std::string> base;
  for_each_href(html, LinkTag::kBase, [&](std::string_view href) {
    if (!base) base = without_anchor(href);
  });
  const std::optional<std::string> from = base && !base->empty() ? resolve(path, *base) : std::string(path);
  if (!from) return;
  for_each_href(html, LinkTag::kAnchor, [&](std::string_view link) {
    const bool is_name = consume(link, kByName);
    const std::string_view href = without_anchor(link);
    if (href.empty()) return;
    if (is_name) {
      f({resolve(*from, href).value_or(std::string(href)), wiki_name(href)});
    } else if (auto target = resolve(*from, href)) {
      f({*std::move(target), ""});
    }
  });
}

std::uint64_t parsing_bytes(std::string_view text, PageKind kind) {
  if (kind == PageKind::kHtml) {
    constexpr std::uint64_t kBytesPerTag = 32;
    return text.size() + (kBytesPerTag * static_cast<std::uint64_t>(std::ranges::count(text, '<')));
  }
  // md4c keeps a record of each line, block and mark that may be syntax. A tab may become four spaces.
  constexpr std::uint64_t kCopies = 8;
  constexpr std::uint64_t kBytesPerMark = 64;
  const auto is_mark = [](char c) {
    return c == '\0' || is_line_break(c) || c == '\t' ||
           (c > ' ' && c <= '~' && c != ',' && c != '/' && !is_digit(c) &&
            (to_lower(c) < 'a' || to_lower(c) > 'z'));
  };
  return (kCopies * text.size()) +
         (kBytesPerMark * static_cast<std::uint64_t>(std::ranges::count_if(text, is_mark)));
}

std::string wiki_name(std::string_view path) {
  if (page_kind(path)) path = path.substr(0, path.rfind('.'));
  for (const std::string_view front : {"/_index", "/index", "/"}) {
    if (path.ends_with(front)) path.remove_suffix(front.size());
  }
  std::string name = unicode::to_lower(path);
  std::ranges::replace(name, ' ', '-');
  return name;
}

std::vector<std::string> page_candidates(const std::string& path) {
  std::vector<std::string> candidates;
  const std::string bare = path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
  const std::string stem = page_kind(path) == PageKind::kHtml ? path.substr(0, path.rfind('.')) : bare;
  const std::string folder = bare.empty() ? "" : bare + "/";
  if (!page_kind(path)) {
    for (const char* front : {"index.html", "index.htm", "index.md", "_index.md", "README.md", "readme.md"}) {
      candidates.push_back(folder + front);
    }
    candidates.push_back(bare + ".html");
  }
  if (page_kind(path) != PageKind::kMarkdown) {
    for (const char* ending : {".md", ".markdown"}) candidates.push_back(stem + ending);
  }
  return candidates;
}

}  // namespace rankfold

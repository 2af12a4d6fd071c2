#include "rankfold/graph/crawl/html_links.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "rankfold/text/ascii.h"
#include "rankfold/text/html_entities.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

constexpr bool is_html_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r'; }
constexpr bool ends_tag_name(char c) { return is_html_space(c) || c == '/' || c == '>'; }
constexpr bool is_html_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

struct HtmlTag {
  std::string_view name;
  std::optional<std::string_view> href;
  std::optional<std::string_view> xlink_href;  // SVG's older spelling.
  bool is_end = false;
  bool closes_itself = false;

  bool is(std::string_view other) const { return equal_ignoring_case(name, other); }
};

class TagScanner {
 public:
  explicit TagScanner(std::string_view html) : rest_(html) {}

  // The next tag outside <template>. A tag that the page does not end is none.
  std::optional<HtmlTag> next() {
    while (skip_past("<")) {
      HtmlTag tag;
      tag.is_end = consume(rest_, "/");
      if (rest_.empty() || !is_html_letter(rest_.front())) {
        skip_other_markup(tag.is_end);
        continue;
      }
      if (!read_tag(tag)) break;
      follow(tag);
      if (templates_ == 0) return tag;
    }
    return std::nullopt;
  }

 private:
  bool skip_past(std::string_view mark) {
    const std::size_t at = rest_.find(mark);
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + mark.size());
    return at != std::string_view::npos;
  }

  template <class Test>
  std::string_view take_until(Test test, std::size_t from = 0) {
    while (from < rest_.size() && !test(rest_[from])) ++from;
    const std::string_view taken = rest_.substr(0, from);
    rest_.remove_prefix(from);
    return taken;
  }

  void skip_space() {
    take_until([](char c) { return !is_html_space(c); });
  }

  bool is_at_name(std::string_view name) const {
    return rest_.size() > name.size() && equal_ignoring_case(rest_.substr(0, name.size()), name) &&
           ends_tag_name(rest_[name.size()]);
  }

  // After "<" or "</" that no name follows.
  void skip_other_markup(bool is_end) {
    if (!is_end && consume(rest_, "!--")) {
      if (consume(rest_, ">") || consume(rest_, "->")) return;
      while (skip_past("--")) {
        take_until([](char c) { return c != '-'; });
        if (consume(rest_, ">") || consume(rest_, "!>")) return;
      }
    } else if (!is_end && drawings_ > 0 && rest_.starts_with("![CDATA[")) {
      skip_past("]]>");
    } else if (is_end || rest_.starts_with('!') || rest_.starts_with('?')) {
      skip_past(">");
    }
  }

  std::string_view read_value() {
    skip_space();
    if (!consume(rest_, "=")) return {};
    skip_space();
    if (!rest_.starts_with('"') && !rest_.starts_with('\''))
      return take_until([](char c) { return is_html_space(c) || c == '>'; });
    const std::string_view quoted = rest_;
    rest_.remove_prefix(1);
    skip_past(quoted.substr(0, 1));
    return quoted.substr(1, quoted.size() - rest_.size() - 2);
  }

  bool read_tag(HtmlTag& tag) {
    tag.name = take_until(ends_tag_name);
    for (;;) {
      tag.closes_itself = take_until([](char c) { return !is_html_space(c) && c != '/'; }).ends_with('/');
      if (rest_.empty()) return false;
      if (consume(rest_, ">")) return true;
      const std::string_view name = take_until([](char c) { return ends_tag_name(c) || c == '='; }, 1);
      const std::string_view value = read_value();
      if (!tag.href && equal_ignoring_case(name, "href")) tag.href = value;
      if (!tag.xlink_href && drawings_ > 0 && equal_ignoring_case(name, "xlink:href")) tag.xlink_href = value;
    }
  }

  // Takes account of what the tag means for the text after it.
  void follow(const HtmlTag& tag) {
    constexpr std::array<std::string_view, 7> kRawText{"style",  "title",   "textarea", "xmp",
                                                       "iframe", "noembed", "noframes"};
    const auto nest = [&](std::size_t& depth) {
      depth = tag.is_end ? std::max<std::size_t>(depth, 1) - 1 : depth + 1;
    };
    const bool is_drawing = tag.is("svg") || tag.is("math");
    // Only in SVG and MathML does "/>" end an element.
    if (tag.closes_itself && !tag.is_end && (is_drawing || drawings_ > 0)) return;
    if (is_drawing) nest(drawings_);
    if (tag.is("template")) nest(templates_);
    if (tag.is_end) return;
    if (tag.is("plaintext")) rest_ = {};
    if (tag.is("script")) skip_script();
    if (std::ranges::any_of(kRawText, [&](std::string_view name) { return tag.is(name); })) {
      while (skip_past("</") && !is_at_name(tag.name)) {
      }
    }
  }

  // Within "<!--", a script may write the tags of another without ending.
  void skip_script() {
    enum class Within : std::uint8_t { kScript, kComment, kInnerScript };
    for (Within within = Within::kScript;;) {
      const std::string_view before = take_until([](char c) { return c == '<' || c == '>'; });
      if (rest_.empty()) return;
      if (consume(rest_, ">")) {
        if (before.ends_with("--")) within = Within::kScript;
      } else if (consume(rest_, "</")) {
        if (!is_at_name("script")) continue;
        if (within != Within::kInnerScript) return;
        within = Within::kComment;
      } else {
        rest_.remove_prefix(1);
        if (within == Within::kScript && rest_.starts_with("!--")) within = Within::kComment;
        if (within == Within::kComment && is_at_name("script")) within = Within::kInnerScript;
      }
    }
  }

  std::string_view rest_;
  // How many are open.
  std::size_t templates_ = 0;
  std::size_t drawings_ = 0;
};

}  // namespace

void for_each_href(std::string_view html, LinkTag wanted, const std::function<void(std::string_view)>& f) {
  TagScanner scanner(html);
  while (const std::optional<HtmlTag> tag = scanner.next()) {
    const std::optional<std::string_view> whole = tag->href ? tag->href : tag->xlink_href;
    if (!whole || tag->is_end ||
        !(wanted == LinkTag::kBase ? tag->is("base") : tag->is("a") || tag->is("area")))
      continue;
    std::size_t size = std::min(whole->size(), kLongestHref);
    while (size > 0 && size < whole->size() && unicode::is_continuation((*whole)[size])) --size;
    const std::string_view href = whole->substr(0, size);
    const bool is_plain =
        std::ranges::none_of(href, [](char c) { return c == '&' || c == '\r' || c == '\0'; });
    is_plain ? f(href) : f(decoded_html_attribute(href));
  }
}

}  // namespace rankfold

#include "rankfold/text/wiki/structure.h"

#include <algorithm>

#include "rankfold/text/wiki/coordinates.h"
#include "rankfold/text/wiki/link_roles.h"

namespace rankfold::wikitext {
namespace {

enum class TagContent : std::uint8_t {
  kWikitext,  // No prose, but its links count.
  kForeign,   // Neither prose nor links.
  kLiteral,   // Prose as it stands.
  kLiteralBlock,
};

struct ExtensionTag {
  std::string_view name;
  TagContent content;
};

// The commonest come first.
constexpr auto kExtensionTags = std::to_array<ExtensionTag>({
    {"ref", TagContent::kWikitext},
    {"math", TagContent::kForeign},
    {"nowiki", TagContent::kLiteral},
    {"references", TagContent::kWikitext},
    {"gallery", TagContent::kWikitext},
    {"pre", TagContent::kLiteralBlock},
    {"imagemap", TagContent::kWikitext},
    {"includeonly", TagContent::kWikitext},
    {"indicator", TagContent::kWikitext},
    {"timeline", TagContent::kWikitext},
    {"categorytree", TagContent::kForeign},
    {"ce", TagContent::kForeign},
    {"charinsert", TagContent::kForeign},
    {"chem", TagContent::kForeign},
    {"dynamicpagelist", TagContent::kForeign},
    {"graph", TagContent::kForeign},
    {"hiero", TagContent::kForeign},
    {"inputbox", TagContent::kForeign},
    {"mapframe", TagContent::kForeign},
    {"maplink", TagContent::kForeign},
    {"pagelist", TagContent::kForeign},
    {"pages", TagContent::kForeign},
    {"score", TagContent::kForeign},
    {"source", TagContent::kForeign},
    {"syntaxhighlight", TagContent::kForeign},
    {"templatedata", TagContent::kForeign},
    {"templatestyles", TagContent::kForeign},
});
static_assert(kExtensionTags.size() == Structure::kTagCount);

// Stands for a template in a link's target or in an argument. No title or number holds it.
constexpr char kUnexpanded = '{';

// The position after the end tag for `name` that starts at `at`, or 0 if there is none.
std::size_t skip_end_tag(std::string_view text, std::size_t at, std::string_view name) {
  if (!text.substr(at).starts_with("</") || !starts_ignoring_case(text.substr(at + 2), name)) return 0;
  const std::size_t last = kWhitespace.skip(text, at + 2 + name.size());
  return text.substr(last).starts_with('>') ? last + 1 : 0;
}

std::size_t find_end_tag(std::string_view text, std::size_t at, std::string_view name) {
  while ((at = text.find('<', at)) != kNowhere && skip_end_tag(text, at, name) == 0) ++at;
  return at;
}

bool ends_within_brackets(std::string_view text) {
  const std::size_t last = text.find_last_of("[]");
  return last != kNowhere && text[last] == '[';
}

Cut make_cut(std::size_t begin, std::size_t end, Cut::Kind kind) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), kind};
}

}  // namespace

void Structure::read(std::string_view text, WikitextParts wanted) {
  text_ = text;
  wanted_ = wanted;
  scope_ = {.content_end = text.size()};
  outer_scopes_.clear();
  openers_.clear();
  tag_end_ = {};
  end_tags_ = {};
  cuts_.clear();
  links_.clear();
  coordinates_.reset();
  if (!wanted.prose && !wanted.links && !wanted.coordinates) return;

  marks_.find(text, Markup::kStructure);
  for (std::size_t at = 0;;) {
    at = marks_.next(at);
    if (at >= scope_.content_end) {
      if (outer_scopes_.empty()) return;
      at = leave_scope();
    } else if (text[at] == '[') {
      at += 2;
      openers_.push_back(static_cast<std::uint32_t>(at));
    } else if (text[at] == ']') {
      at = close_brackets(at);
    } else if (text[at] == '{') {
      at = open_braces(at);
    } else if (text[at] == '}') {
      at = close_braces(at);
    } else {
      at = text.substr(at).starts_with("<!--") ? open_comment(at) : open_tag(at);
    }
  }
}

std::size_t Structure::bytes_held() const {
  return speller_.bytes_held() + marks_.bytes_held() + (openers_.capacity() * sizeof(std::uint32_t)) +
         gathered_.capacity() + scratch_.capacity() + (cuts_.capacity() * sizeof(Cut)) + links_.capacity();
}

std::size_t Structure::open_braces(std::size_t at) {
  at += 2;
  while (at < text_.size() && text_[at] == '{') ++at;
  openers_.push_back(static_cast<std::uint32_t>(at));
  return at;
}

// Three braces close a parameter if three are open, and otherwise two close a template.
std::size_t Structure::close_braces(std::size_t at) {
  if (!innermost_is('{')) return at + 2;
  const std::size_t begin = openers_.back();
  const bool is_parameter = text_.substr(0, begin).ends_with("{{{") && text_.substr(at).starts_with("}}}");
  const std::size_t braces = is_parameter ? 3 : 2;
  if (text_.substr(0, begin - braces).ends_with("{{")) {
    openers_.back() = static_cast<std::uint32_t>(begin - braces);
  } else {
    openers_.pop_back();
  }
  if (wanted_.coordinates && !coordinates_ && !is_parameter) read_coordinates(begin, at);
  cut(begin - braces, at + braces, Cut::Kind::kObject);
  return at + braces;
}

std::size_t Structure::close_brackets(std::size_t at) {
  if (!innermost_is('[')) return at + 2;
  const std::size_t begin = openers_.back();
  openers_.pop_back();
  // In [[File:a.png|[http://b.org c]]], the first of the three belongs to the caption.
  if (text_.substr(at).starts_with("]]]") && ends_within_brackets(text_.substr(begin, at - begin))) ++at;
  read_link(begin, at);
  return at + 2;
}

// One that never closes hides the rest of its scope.
std::size_t Structure::open_comment(std::size_t at) {
  const std::size_t closer = text_.substr(0, scope_.content_end).find("-->", at + 4);
  const std::size_t end = closer == kNowhere ? scope_.content_end : closer + 3;
  cut(at, end, Cut::Kind::kComment);
  return end;
}

std::size_t Structure::open_tag(std::size_t at) {
  const std::size_t name_end = kLetters.skip(text_, at + 1);
  const std::string_view name = text_.substr(at + 1, name_end - at - 1);
  const auto* const tag = std::ranges::find_if(
      kExtensionTags, [&](const ExtensionTag& known) { return equal_ignoring_case(name, known.name); });
  if (tag == kExtensionTags.end() || name_end == text_.size()) return name_end;
  if (!kWhitespace.has(text_[name_end]) && text_[name_end] != '>' &&
      !text_.substr(name_end).starts_with("/>")) {
    return name_end;
  }
  const std::size_t last = tag_end_.find(name_end, [&](std::size_t from) { return text_.find('>', from); });
  if (last >= scope_.content_end) return name_end;
  const std::size_t content = last + 1;
  const Cut::Kind kind = tag->content == TagContent::kLiteral ? Cut::Kind::kMarkup : Cut::Kind::kObject;
  if (text_[last - 1] == '/') {
    cut(at, content, kind);
    return content;
  }

  Lookahead& end_tag = end_tags_[static_cast<std::size_t>(tag - kExtensionTags.begin())];
  const std::size_t content_end =
      end_tag.find(content, [&](std::size_t from) { return find_end_tag(text_, from, tag->name); });
  if (content_end >= scope_.content_end) return name_end;
  const std::size_t end = skip_end_tag(text_, content_end, tag->name);
  if (tag->content == TagContent::kWikitext && (wanted_.links || wanted_.coordinates)) {
    outer_scopes_.push_back(scope_);
    scope_ = {.tag_begin = at, .content_end = content_end, .tag_end = end, .outer_openers = openers_.size()};
    return content;
  }
  if (tag->content == TagContent::kLiteral || tag->content == TagContent::kLiteralBlock) {
    cut(at, content, kind);
    cuts_.push_back(make_cut(content, content_end, Cut::Kind::kLiteral));
    cuts_.push_back(make_cut(content_end, end, kind));
  } else {
    cut(at, end, kind);
  }
  return end;
}

std::size_t Structure::leave_scope() {
  const Scope left = scope_;
  scope_ = outer_scopes_.back();
  outer_scopes_.pop_back();
  openers_.resize(left.outer_openers);
  cut(left.tag_begin, left.tag_end, Cut::Kind::kObject);
  return left.tag_end;
}

void Structure::read_coordinates(std::size_t begin, std::size_t end) {
  if (!may_be_coord(text_.substr(begin, end - begin))) return;
  gathered_.clear();
  for (auto inner = first_cut_from(begin); inner != cuts_.end(); ++inner) {
    gathered_ += text_.substr(begin, inner->begin - begin);
    if (inner->kind != Cut::Kind::kComment) gathered_ += kUnexpanded;
    begin = inner->end;
  }
  gathered_ += text_.substr(begin, end - begin);
  coordinates_ = title_coordinates(gathered_, names_);
}

void Structure::read_link(std::size_t begin, std::size_t end) {
  const std::string_view inside = text_.substr(begin, end - begin);
  const std::size_t plain = TitleSpeller::plain_length(inside);
  if (plain > 0 && (plain == inside.size() || inside[plain] == '|')) {
    if (const char initial = speller_.plain_initial(inside.front()); initial != 0) {
      if (wanted_.links) {
        // The byte after the target makes room for the line feed.
        links_.append(inside.data(), plain + 1).back() = '\n';
        links_[links_.size() - plain - 1] = initial;
      }
      if (cuts_links()) cut_link_markup(begin, begin + plain, end);
      return;
    }
  }

  const std::size_t target_end = gather_target(begin, end);
  if (target_end == kNowhere) return;
  const std::string_view target = trim(gathered_);
  if (starts_with_address(target)) return;
  const std::string_view title = speller_.spell(target);
  if (wanted_.links && !title.empty()) links_.append(title).push_back('\n');
  if (!cuts_links()) return;
  if (is_hidden_link(target, names_, scratch_) || (target_end == end && leads_to_commons(target))) {
    cut(begin - 2, end + 2, Cut::Kind::kObject);
    scope_.last_link = end;
  } else if (!title.empty() || target.starts_with('#') || target.find(kUnexpanded) != kNowhere) {
    cut_link_markup(begin, target_end, end);
  }
}

// Puts a link's target into `gathered_`, without comments. Returns its end, or kNowhere if it cannot be one.
std::size_t Structure::gather_target(std::size_t begin, std::size_t end) {
  static constexpr ByteSet kTargetEnds("|[]{}<>\n");
  gathered_.clear();
  for (;;) {
    const std::size_t stop = kTargetEnds.find(text_.substr(0, end), begin);
    gathered_ += text_.substr(begin, stop - begin);
    if (stop == end || text_[stop] == '|') return stop;
    if (text_[stop] != '{' && !text_.substr(stop).starts_with("<!--")) return kNowhere;
    const auto inner = first_cut_from(stop);
    if (inner == cuts_.end() || inner->begin != stop) return kNowhere;
    if (inner->kind != Cut::Kind::kComment) gathered_ += kUnexpanded;
    begin = inner->end;
  }
}

// Leaves the label of a link, or its target if it has none.
void Structure::cut_link_markup(std::size_t begin, std::size_t target_end, std::size_t end) {
  // MediaWiki shows the brackets of a link that holds another. So no cut is moved twice below.
  if (scope_.last_link > begin) return;
  scope_.last_link = end;
  const bool has_label = target_end + 1 < end;
  const std::size_t shown = has_label ? target_end + 1 : begin + (text_[begin] == ':' ? 1 : 0);
  const Cut head = make_cut(begin - 2, shown, Cut::Kind::kMarkup);
  if (cuts_.empty() || cuts_.back().begin < begin) {
    cuts_.push_back(head);
  } else {
    cuts_.insert(cuts_.erase(first_cut_from(begin), first_cut_from(shown)), head);
  }
  cuts_.push_back(make_cut(has_label ? end : target_end, end + 2, Cut::Kind::kMarkup));
}

std::vector<Cut>::iterator Structure::first_cut_from(std::size_t position) {
  return std::ranges::lower_bound(cuts_, position, {},
                                  [](const Cut& cut) -> std::size_t { return cut.begin; });
}

void Structure::cut(std::size_t begin, std::size_t end, Cut::Kind kind) {
  while (!cuts_.empty() && cuts_.back().begin >= begin) cuts_.pop_back();
  cuts_.push_back(make_cut(begin, end, kind));
}

}  // namespace rankfold::wikitext

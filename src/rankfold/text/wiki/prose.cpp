#include "rankfold/text/wiki/prose.h"

#include <algorithm>
#include <cstring>

#include "rankfold/base/bytes.h"
#include "rankfold/text/wiki/variants.h"

namespace rankfold::wikitext {
namespace {

constexpr ByteSet kBlanks(" \t\r");
constexpr ByteSet kAddressEnds(" \t\r\n[]<>\"\xFE\xFF");

// Tags that are dropped from around their text. MediaWiki shows any other tag as it is written.
constexpr auto kInlineTags = word_list(
    "sub", "sup", "small", "span", "code", "big", "b", "i", "u", "s", "abbr", "bdi", "bdo", "cite", "data",
    "del", "dfn", "em", "font", "ins", "kbd", "mark", "noinclude", "onlyinclude", "q", "rb", "rtc", "ruby",
    "samp", "section", "strike", "strong", "time", "translate", "tt", "tvar", "var", "wbr");
constexpr auto kBlockTags = word_list("br", "div", "blockquote", "center", "p", "li", "ol", "ul", "dd", "dl",
                                      "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "poem", "rp", "rt",
                                      "caption", "tbody", "td", "tfoot", "th", "thead", "tr", "table");

constexpr auto kSwitches =
    word_list("toc", "notoc", "forcetoc", "noeditsection", "newsectionlink", "nonewsectionlink", "nogallery",
              "hiddencat", "expectunusedcategory", "index", "noindex", "staticredirect", "disambig", "nocc",
              "notc", "nocontentconvert", "notitleconvert", "noglobal", "expected_unconnected_page");

// Most runs are short, and a copy of fixed length costs no call and no branch on the length.
// Both sides must have this many bytes.
constexpr std::size_t kShortRun = 64;
static_assert(kShortRun <= kPadding);

char* copy_run(char* to, const char* from, std::size_t size) {
  if (size <= kShortRun) {
    std::memcpy(to, from, kShortRun);
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

void make_room(std::vector<char>& buffer, std::size_t size) {
  if (buffer.size() >= size + kPadding) return;
  buffer = std::vector<char>();
  buffer.resize(size + (size / 8) + kPadding);
}

// Keeps apart the words on the two sides of something that is gone, with one space and none before a comma.
char* close_gap(char* out, char next) {
  static constexpr ByteSet kNeedNoSpaceBefore(" \t\r\n.,;:!?)");
  static constexpr ByteSet kNeedNoSpaceAfter(" \t\n(");
  if (kNeedNoSpaceBefore.has(next)) return out[-1] == ' ' ? out - 1 : out;
  if (!kNeedNoSpaceAfter.has(out[-1])) *out++ = ' ';
  return out;
}

// Whether a template after `text` would spell a part of an address, which a gap must not end.
bool awaits_part_of_address(std::string_view text) {
  static constexpr ByteSet kJoints("/=?&#+_");
  constexpr std::size_t kLongest = 256;  // Keeps the time linear.
  if (!kJoints.has(text.back())) return false;
  text.remove_prefix(text.size() - std::min(text.size(), kLongest));
  const std::size_t scheme_end = text.rfind("://");
  return scheme_end != kNowhere && kAddressEnds.find(text, scheme_end) == text.size();
}

// Without the punctuation that ends its sentence.
std::size_t bare_address_end(std::string_view text, std::size_t at) {
  static constexpr ByteSet kPunctuation(",;.:!?'");
  std::size_t end = kAddressEnds.find(text, at);
  const bool has_parenthesis = text.substr(at, end - at).find('(') != kNowhere;
  while (end > at && (kPunctuation.has(text[end - 1]) || (text[end - 1] == ')' && !has_parenthesis))) --end;
  return end;
}

}  // namespace

std::string_view ProseWriter::write(std::string_view wikitext, std::span<const Cut> cuts) {
  apply_cuts(wikitext, cuts);
  marks_.find(text_, Markup::kStyle);
  make_room(prose_, text_.size() + (text_.size() / 5) + 1);
  out_ = prose_.data();
  *out_++ = '\n';
  tables_.clear();
  emphasis_ = {};
  label_end_ = {};

  constexpr std::string_view kRedirect = "\n#redirect";
  std::size_t at = starts_ignoring_case(text_, kRedirect) ? kBlanks.skip(text_, kRedirect.size()) : 0;
  while (at < text_.size()) {
    const std::size_t mark = marks_.next(at);
    out_ = copy_run(out_, text_.data() + at, mark - at);
    switch (text_[mark]) {
      case '\n':
        end_line();
        at = start_line(mark + 1);
        break;
      case '\'':
        at = read_apostrophes(mark);
        break;
      case '<':
        at = read_html_tag(mark);
        break;
      case '[':
        at = read_external_link(mark);
        break;
      case ':':
        at = read_bare_address(at, mark);
        break;
      case '_':
        at = read_switch(mark);
        break;
      case '&':
        at = read_entity(mark);
        break;
      case kLiteralStart:
        at = read_literal(mark + 1);
        break;
      default:
        at = mark + 1;
    }
  }
  // Without the line feeds at its two ends.
  char* const start = prose_.data() + 1;
  const std::span<char> prose(start, std::max(start, out_ - 1));
  return {start, names_.has_variants ? choose_variants(prose) : prose.size()};
}

std::size_t ProseWriter::bytes_held() const {
  return marks_.bytes_held() + uncut_.capacity() + prose_.capacity() +
         (tables_.capacity() * sizeof(std::uint32_t));
}

void ProseWriter::apply_cuts(std::string_view wikitext, std::span<const Cut> cuts) {
  // These would form markup with what comes before a link or <nowiki>, or at the start of a line.
  static constexpr ByteSet kNeedBarrier("'*#:;!|={-_/<&");
  // The tags around literal text are longer than all that is added for it.
  make_room(uncut_, wikitext.size() + 2);
  char* out = uncut_.data();
  *out++ = '\n';
  const auto copy = [&](std::size_t begin, std::size_t end) {
    const bool is_far_from_end = begin + kShortRun <= wikitext.size();
    out = is_far_from_end ? copy_run(out, wikitext.data() + begin, end - begin)
                          : copy_bytes(out, wikitext.substr(begin, end - begin));
  };
  std::size_t at = 0;
  for (const Cut& cut : cuts) {
    copy(at, cut.begin);
    at = cut.end;
    const char next = at < wikitext.size() ? wikitext[at] : '\n';
    if (cut.kind == Cut::Kind::kMarkup) {
      *out = kBarrier;
      out += kNeedBarrier.has(next) ? 1 : 0;
    } else if (cut.kind == Cut::Kind::kObject) {
      if (wikitext[cut.begin] != '{' || !awaits_part_of_address({uncut_.data(), out}))
        out = close_gap(out, next);
    } else if (cut.kind == Cut::Kind::kLiteral) {
      *out++ = kLiteralStart;
      copy(cut.begin, cut.end);
      *out++ = kBarrier;
    }
  }
  copy(at, wikitext.size());
  *out++ = '\n';
  text_ = {uncut_.data(), out};
}

std::size_t ProseWriter::start_line(std::size_t at) {
  static constexpr ByteSet kListMarks("*#:; \t\r");
  static constexpr ByteSet kDashes("-");
  at = skip_table_lines(at);
  if (at == text_.size()) return at;
  if (text_[at] == '=') return read_heading(at);
  if (text_.substr(at).starts_with("----")) at = kDashes.skip(text_, at);
  return kListMarks.skip(text_, at);
}

// Rows are dropped outside tables too, since a template often starts or ends their table.
std::size_t ProseWriter::skip_table_lines(std::size_t at) {
  static constexpr ByteSet kIndent(" \t:");
  static constexpr ByteSet kRowStarts("|!");
  const auto starts_row = [&](std::size_t line) {
    return line < text_.size() && kRowStarts.has(text_[line]);
  };
  for (bool follows_row = false; at < text_.size(); follows_row = true) {
    const std::size_t first = kIndent.skip(text_, at);
    const std::string_view line = text_.substr(first);
    if (line.starts_with("|}")) {
      close_table();
      return first + 2;
    }
    if (line.starts_with("{|")) {
      open_table();
    } else if (!kRowStarts.has(line.front())) {
      break;
    }
    const std::size_t next = line_end(first) + 1;
    if (line.front() == '!' && !follows_row && tables_.empty() && !starts_row(next)) break;
    at = next;
  }
  return at;
}

std::size_t ProseWriter::read_heading(std::size_t at) {
  constexpr std::size_t kDeepest = 6;
  std::size_t end = line_end(at);
  while (kBlanks.has(text_[end - 1])) --end;
  for (std::size_t level = 0; level < kDeepest && at + 2 < end && text_[at] == '=' && text_[end - 1] == '=';
       ++level) {
    ++at;
    uncut_[--end] = ' ';
  }
  return kBlanks.skip(text_, at);
}

std::size_t ProseWriter::read_apostrophes(std::size_t at) {
  std::size_t count = 2;
  while (text_[at + count] == '\'') ++count;
  const std::size_t markup = count == 4 ? 3 : std::min<std::size_t>(count, 5);
  out_ = std::fill_n(out_, count - markup, '\'');
  emphasis_.italic ^= markup != 3;
  emphasis_.bold ^= markup != 2;
  if (markup == 3) {
    const bool follows_space = text_[at - 1] == ' ';
    const bool follows_one_letter = at >= 2 && text_[at - 2] == ' ';
    char*& candidate = emphasis_.candidates[follows_space ? 2 : (follows_one_letter ? 0 : 1)];
    if (candidate == nullptr) candidate = out_;
  }
  return at + count;
}

std::size_t ProseWriter::read_html_tag(std::size_t at) {
  static constexpr ByteSet kNameEnds(" \t\r\n/>");
  static constexpr ByteSet kAngles("<>");
  const bool is_end_tag = text_[at + 1] == '/';
  const std::size_t name_begin = at + (is_end_tag ? 2 : 1);
  const std::size_t name_end = kAlphanumerics.skip(text_, name_begin);
  const std::string_view name = text_.substr(name_begin, name_end - name_begin);
  const bool is_inline = is_one_of(name, kInlineTags);
  if (!kNameEnds.has(text_[name_end]) || !(is_inline || is_one_of(name, kBlockTags))) return keep_byte(at);
  const std::size_t last = kAngles.find(text_, name_end);
  if (last == text_.size() || text_[last] != '>') return keep_byte(at);
  // 10<sup>6</sup> is not 106.
  if (is_digit(out_[-1]) && is_digit(text_[last + 1]) && is_one_of(name, word_list("sup", "sub")))
    *out_++ = ' ';
  if (is_inline) return last + 1;
  end_line();
  if (equal_ignoring_case(name, "table")) is_end_tag ? close_table() : open_table();
  return kBlanks.skip(text_, last + 1);
}

std::size_t ProseWriter::read_external_link(std::size_t at) {
  static constexpr ByteSet kLabelEnds("]\n");
  if (!starts_with_address(text_.substr(at + 1))) return keep_byte(at);
  const std::size_t end =
      label_end_.find(at + 1, [&](std::size_t from) { return kLabelEnds.find(text_, from); });
  if (text_[end] != ']') return keep_byte(at);
  const std::size_t label = kBlanks.skip(text_, kAddressEnds.find(text_, at + 1));
  if (label == end) {
    // The reader sees a number in brackets. What is written stays, since `emphasis_` may point to its end.
    if (out_[-1] != ' ' && out_[-1] != '\n' && !kBlanks.has(text_[end + 1])) *out_++ = ' ';
    return out_[-1] == ' ' || out_[-1] == '\n' ? kBlanks.skip(text_, end + 1) : end + 1;
  }
  uncut_[end] = kBarrier;
  marks_.add(end);
  return label;
}

// `at` is the colon. The scheme before it is part of the run that was just copied.
std::size_t ProseWriter::read_bare_address(std::size_t copied_from, std::size_t at) {
  std::size_t begin = at;
  while (begin > copied_from && kLetters.has(text_[begin - 1])) --begin;
  if (!text_.substr(at).starts_with("://") || !starts_with_address(text_.substr(begin))) return keep_byte(at);
  out_ -= at - begin;
  const std::size_t end = bare_address_end(text_, at + 3);
  return out_[-1] == ' ' || out_[-1] == '\n' ? kBlanks.skip(text_, end) : end;
}

// Such as __NOTOC__. A dump does not give their names in its language, so there any name in capitals is one.
std::size_t ProseWriter::read_switch(std::size_t at) {
  constexpr std::size_t kLongest = 80;
  const std::string_view rest = text_.substr(at + 2, kLongest);
  const std::size_t length = rest.find("__");
  if (length == kNowhere || length == 0) return keep_byte(at);
  const std::string_view name = rest.substr(0, length);
  const auto is_capital = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0; };
  const bool is_local = !names_.is_english && name.front() != '_' && std::ranges::all_of(name, is_capital);
  return is_local || is_one_of(name, kSwitches) ? at + length + 4 : keep_byte(at);
}

std::size_t ProseWriter::read_entity(std::size_t at) {
  const Entities::Entity entity = entities_.read(text_.substr(at));
  out_ = copy_bytes(out_, entity.text);
  return at + entity.length;
}

std::size_t ProseWriter::read_literal(std::size_t at) {
  while (at + 1 < text_.size() && text_[at] != kBarrier)
    at = text_[at] == '&' ? read_entity(at) : keep_byte(at);
  return at;
}

std::size_t ProseWriter::keep_byte(std::size_t at) {
  *out_++ = text_[at];
  return at + 1;
}

void ProseWriter::end_line() {
  if (emphasis_.italic && emphasis_.bold) {
    for (char* const place : emphasis_.candidates) {
      if (place == nullptr) continue;
      std::copy_backward(place, out_, out_ + 1);
      *place = '\'';
      ++out_;
      break;
    }
  }
  emphasis_ = {};
  while (kBlanks.has(out_[-1])) --out_;
  if (out_[-1] != '\n') *out_++ = '\n';
}

// Both are called at the start of a line of the prose. A table's text is written, and taken back at its end.
void ProseWriter::open_table() { tables_.push_back(static_cast<std::uint32_t>(out_ - prose_.data())); }

void ProseWriter::close_table() {
  if (tables_.empty()) return;
  out_ = prose_.data() + tables_.back();
  tables_.pop_back();
}

}  // namespace rankfold::wikitext

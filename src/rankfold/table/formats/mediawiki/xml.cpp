#include "rankfold/table/formats/mediawiki/xml.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/scan.h"

namespace rankfold::xml {
namespace {

// pugixml takes 64 bytes or so for each, which is many times what it takes in the text.
constexpr std::size_t kMostTagsAndAttributes = 50'000;

[[noreturn]] void refuse_xml(std::string_view cause) {
  throw BadRecord(fmt::format("the XML that starts here is not well-formed: {}", cause), "Fix the record");
}

// For "&#10;", "&#xA;" and "&apos;".
char* put_rare_escape(std::string_view& text, char* out) {
  if (consume(text, "&apos;")) return store(out, '\'');
  std::string_view digits = text;
  std::uint32_t code = 0;
  if (consume(digits, "&#")) {
    const int base = consume(digits, "x") ? 16 : 10;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
    digits.remove_prefix(static_cast<std::size_t>(end - digits.data()));
  }
  if (code == 0 || code > 0x10FFFF || U_IS_SURROGATE(code) || !consume(digits, ";"))
    refuse_xml(fmt::format("{} starts with no escape of XML", excerpt(text)));
  text = digits;
  std::size_t length = 0;
  U8_APPEND_UNSAFE(out, length, code);
  return out + length;
}

// Takes the escape or the carriage return at the start of `text`.
char* put_escape(std::string_view& text, char* out) {
  if (consume(text, "&quot;")) return store(out, '"');
  if (consume(text, "&lt;")) return store(out, '<');
  if (consume(text, "&gt;")) return store(out, '>');
  if (consume(text, "&amp;")) return store(out, '&');
  if (consume(text, "\r\n") || consume(text, "\r")) return store(out, '\n');
  return put_rare_escape(text, out);
}

void append_cdata(std::string_view cdata, std::string& text) {
  for (std::size_t end = 0; (end = cdata.find('\r')) != std::string_view::npos;) {
    text.append(cdata.substr(0, end)) += '\n';
    cdata.remove_prefix(end + scan::break_length(cdata, end));
  }
  text += cdata;
}

}  // namespace

std::string_view stripped(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view after_filler(std::string_view text) {
  for (;;) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    if (consume(text, "\xEF\xBB\xBF")) continue;
    const std::string_view closer = text.starts_with("<!--")        ? "-->"
                                    : text.starts_with("<?")        ? "?>"
                                    : text.starts_with("<!DOCTYPE") ? ">"
                                                                    : "";
    const std::size_t end = closer.empty() ? std::string_view::npos : text.find(closer);
    if (end == std::string_view::npos) return text;
    text.remove_prefix(end + closer.size());
  }
}

bool starts_with_tag(std::string_view text, std::string_view name) {
  return consume(text, "<") && consume(text, name) && !text.empty() &&
         (is_space(text[0]) || text[0] == '>' || text[0] == '/');
}

std::string_view unescape(std::string_view escaped, char* room) {
  const auto next = [&](char c) { return escaped.data() + std::min(escaped.find(c), escaped.size()); };
  const char* const end = escaped.data() + escaped.size();
  const char* ampersand = next('&');
  const char* carriage_return = next('\r');
  if (ampersand == end && carriage_return == end) return escaped;
  for (char* out = room;; out = put_escape(escaped, out)) {
    if (ampersand < escaped.data()) ampersand = next('&');
    if (carriage_return < escaped.data()) carriage_return = next('\r');
    const std::string_view plain(escaped.data(), std::min(ampersand, carriage_return));
    out = copy_bytes(out, plain);
    escaped.remove_prefix(plain.size());
    if (escaped.empty()) return {room, out};
  }
}

std::string_view unescape(std::string_view escaped, std::string& room) {
  if (room.size() < escaped.size()) room.resize(escaped.size());
  return unescape(escaped, room.data());
}

std::string_view text_in(pugi::xml_node element, std::string& room) {
  const pugi::xml_node first = element.first_child();
  if (first.type() == pugi::node_pcdata && !first.next_sibling()) return unescape(first.value(), room);
  room.clear();
  std::string part;
  for (pugi::xml_node child = first; !child.empty(); child = child.next_sibling()) {
    if (child.type() == pugi::node_element)
      refuse_xml(fmt::format("<{}> holds the tag {} without escapes", element.name(), excerpt(child.name())));
    if (child.type() == pugi::node_cdata) {
      append_cdata(child.value(), room);
    } else {
      room += unescape(child.value(), part);
    }
  }
  return room;
}

pugi::xml_node Fragment::parse(std::initializer_list<std::string_view> pieces) {
  text_.clear();
  for (const std::string_view piece : pieces) text_ += piece;
  if (text_.size() > kMostTagsAndAttributes &&
      static_cast<std::size_t>(std::ranges::count_if(text_, [](char c) { return c == '<' || c == '='; })) >
          kMostTagsAndAttributes)
    throw BadRecord("the record has more tags than any of a dump", "Fix the record");
  // pugixml overwrites the last byte.
  text_ += '\0';
  const pugi::xml_parse_result result = document_.load_buffer_inplace(
      text_.data(), text_.size(), pugi::parse_fragment | pugi::parse_cdata | pugi::parse_ws_pcdata_single,
      pugi::encoding_utf8);
  if (!result) {
    std::string cause = result.description();
    cause[0] = to_lower(cause[0]);
    refuse_xml(cause);
  }
  return document_;
}

}  // namespace rankfold::xml

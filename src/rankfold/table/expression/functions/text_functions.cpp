// The functions of text. They count characters, and not bytes.
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "rankfold/table/expression/functions/characters.h"
#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/text/ascii.h"

namespace rankfold::expression {
namespace {

using enum CellType;
using Text = std::string_view;

Operands texts_of(Nodes& nodes, Operands operands) {
  for (Node*& operand : operands) operand = as_text(nodes, operand);
  return operands;
}

// For a function that gives a part of its first operand, whose numbers and times are spelled as that one's.
template <class... Ins, class F>
Node* map_to_part(Nodes& nodes, const Operands& operands, F f) {
  return spelled_as(map<Text, Ins...>(nodes, kText, operands, f), operands[0]);
}

Text joined(TextRoom room, Text left, Text right) {
  char* const out = room.allocate(left.size() + right.size());
  return {out, copy_bytes(copy_bytes(out, left), right)};
}

std::int64_t length_of(Text text) {
  return std::ranges::count_if(text, std::not_fn(unicode::is_continuation));
}

enum class LetterCase : std::uint8_t { kLower, kUpper };

// Each character is mapped on its own, as DuckDB does.
template <LetterCase kCase>
Text in_case(TextRoom room, Text text) {
  constexpr UChar32 kSharpS = 0xDF;
  constexpr UChar32 kCapitalSharpS = 0x1E9E;
  room.require(text.size());
  // A character of two bytes may get three.
  char* const start = room.batch().allocate(text.size() + (text.size() / 2));
  char* out = start;
  while (!text.empty()) {
    const char byte = text[0];
    const unicode::Character from = (byte & 0x80) == 0 ? unicode::Character{} : unicode::decode(text);
    if (from.length == 0) {
      *out++ = kCase == LetterCase::kLower
                   ? to_lower(byte)
                   : (byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 'a' + 'A') : byte);
      text.remove_prefix(1);
      continue;
    }
    const auto code = static_cast<UChar32>(from.code);
    const UChar32 to =
        kCase == LetterCase::kLower ? u_tolower(code) : (code == kSharpS ? kCapitalSharpS : u_toupper(code));
    std::array<std::uint8_t, U8_MAX_LENGTH> bytes{};
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, static_cast<std::uint32_t>(to));
    out = copy_bytes(out, {reinterpret_cast<const char*>(bytes.data()), size});
    text.remove_prefix(from.length);
  }
  return {start, out};
}

Text trimmed(Text text, Text characters) {
  const auto is_listed = [&](Text character) { return characters.find(character) != Text::npos; };
  while (!text.empty() && is_listed(first_character(text))) text.remove_prefix(first_character(text).size());
  while (!text.empty() && is_listed(last_character(text))) text.remove_suffix(last_character(text).size());
  return text;
}

Text without_first(Text text, std::int64_t characters) {
  for (; characters > 0 && !text.empty(); --characters) text.remove_prefix(first_character(text).size());
  return text;
}

// A negative start counts from the end, and a negative length reaches backward.
Text substring(Text text, std::int64_t start, std::int64_t length) {
  const std::int64_t from = start < 0 ? length_of(text) + start : start - 1;
  const std::int64_t first = std::max<std::int64_t>(std::min(from, from + length), 0);
  const Text rest = without_first(text, first);
  const std::int64_t wanted = std::max(from, from + length) - first;
  return wanted >= std::ssize(rest) ? rest : rest.substr(0, rest.size() - without_first(rest, wanted).size());
}

// Unlike Text::find, its time is linear.
std::size_t find_in(Text text, Text part, std::size_t from = 0) {
  if (part.size() <= 1) return text.find(part, from);
  if (text.size() - from < part.size()) return Text::npos;
  const void* const found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? Text::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

std::size_t occurrences(Text text, Text part) {
  std::size_t count = 0;
  for (std::size_t at = find_in(text, part); at != Text::npos; at = find_in(text, part, at + part.size()))
    ++count;
  return count;
}

Text replaced(TextRoom room, Text text, Text old, Text with) {
  const std::size_t count = old.empty() ? 0 : occurrences(text, old);
  if (count == 0) return text;
  char* const start = room.allocate(text.size() - (count * old.size()) + (count * with.size()));
  char* out = start;
  for (std::size_t at = find_in(text, old); at != Text::npos; at = find_in(text, old)) {
    out = copy_bytes(copy_bytes(out, text.substr(0, at)), with);
    text.remove_prefix(at + old.size());
  }
  return {start, copy_bytes(out, text)};
}

Text split_part(Text text, Text separator, std::int64_t number) {
  if (number < 0)
    number += 1 + (separator.empty() ? length_of(text)
                                     : static_cast<std::int64_t>(occurrences(text, separator)) + 1);
  if (number <= 0) return "";
  if (separator.empty()) return substring(text, number, 1);
  for (; number > 1; --number) {
    const std::size_t at = find_in(text, separator);
    if (at == Text::npos) return "";
    text.remove_prefix(at + separator.size());
  }
  return text.substr(0, find_in(text, separator));
}

Node* trim_of(Nodes& nodes, const Operands& operands) {
  if (operands.size() == 2) return map_to_part<Text>(nodes, texts_of(nodes, operands), trimmed);
  // Unicode's spaces, which tabs and line ends are not.
  constexpr Text kSpaces =
      " \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000";
  return trim_of(nodes, {operands[0], nodes.constant(kText, std::string(kSpaces))});
}

Node* substring_of(Nodes& nodes, const Operands& operands) {
  Node* const length = operands.size() > 2 ? as_count(nodes, operands[2])
                                           : nodes.constant(kInteger, Decimal{std::int64_t{1} << 50});
  return map_to_part<std::int64_t, std::int64_t>(
      nodes, {as_text(nodes, operands[0]), as_count(nodes, operands[1]), length}, substring);
}

Node* split_part_of(Nodes& nodes, const Operands& operands) {
  return map_to_part<Text, std::int64_t>(
      nodes, {as_text(nodes, operands[0]), as_text(nodes, operands[1]), as_count(nodes, operands[2])},
      split_part);
}

// For a function whose operands are all text.
template <CellType kResult, auto kFunction, class... Texts>
Node* on_texts(Nodes& nodes, const Operands& operands) {
  return map<Texts...>(nodes, kResult, texts_of(nodes, operands), kFunction);
}

// For one that gives text made of its first operand and its last.
template <auto kFunction, class... Texts>
Node* editing(Nodes& nodes, const Operands& operands) {
  const Operands texts = texts_of(nodes, operands);
  return with_marks_of(nodes, map<Texts...>(nodes, kText, texts, kFunction), {texts.front(), texts.back()});
}

bool starts_with(Text text, Text start) { return text.starts_with(start); }
bool contains(Text text, Text part) { return find_in(text, part) != Text::npos; }

constexpr std::array kTextFunctions{
    Function{"||", editing<joined, Text, Text>},
    Function{"length", on_texts<kInteger, length_of, Text>, "text"},
    Function{"lower", editing<in_case<LetterCase::kLower>, Text>, "text"},
    Function{"upper", editing<in_case<LetterCase::kUpper>, Text>, "text"},
    Function{"trim", trim_of, "text[, characters]", 1, 2},
    Function{"substr", substring_of, "text, start[, length]", 2, 3},
    Function{"replace", editing<replaced, Text, Text, Text>, "text, old, new", 3, 3},
    Function{"split_part", split_part_of, "text, separator, number", 3, 3},
    Function{"starts_with", on_texts<kBoolean, starts_with, Text, Text>, "text, start", 2, 2},
    Function{"contains", on_texts<kBoolean, contains, Text, Text>, "text, part", 2, 2},
};

}  // namespace

std::optional<NumberStyle> common_style(const Operands& texts) {
  std::optional<NumberStyle> common;
  for (const Node* const text : texts) {
    if (text->constant() != nullptr) continue;
    const NumberStyle& own = text->spelling.numbers;
    if (!common) common = own;
    if (common->mark != own.mark) return std::nullopt;
    common->stated = common->stated && own.stated;
    common->doubted = common->doubted || own.doubted;
  }
  return common;
}

Node* with_marks_of(Nodes& nodes, Node* text, const Operands& parts) {
  const auto brings_mark = [](const Node* part) {
    const auto* const literal = std::get_if<std::string>(part->constant());
    return literal != nullptr && literal->find_first_of(".,") != std::string::npos;
  };
  if (std::ranges::any_of(parts, brings_mark)) return text;
  text->spelling.numbers = common_style(parts).value_or(NumberStyle());
  Operands points;
  for (const Node* const part : parts) {
    if (part->has_point != nullptr) points.push_back(part->has_point);
  }
  if (!points.empty() && text->spelling.numbers.mark == ',') text->has_point = any_of(nodes, points);
  return text;
}

std::span<const Function> text_functions() { return kTextFunctions; }

}  // namespace rankfold::expression

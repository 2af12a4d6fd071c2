// Like, and regular expressions.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <memory>

#include "rankfold/table/expression/functions/characters.h"
#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold::expression {
namespace {

using enum CellType;
using Text = std::string_view;

constexpr const char* kFixThePattern = "Fix the pattern";

// On a mismatch, the last % takes one more character. No earlier one needs to.
bool is_like(Text text, Text pattern, Text escape) {
  std::optional<std::pair<Text, Text>> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool is_escaped = !escape.empty() && consume(pattern, escape);
    if (is_escaped && pattern.empty())
      throw BadRecord("the pattern ends in its escape character", kFixThePattern);
    if (!is_escaped && consume(pattern, "%")) {
      if (pattern.empty()) return true;
      retry.emplace(text, pattern);
    } else if (!text.empty() && !pattern.empty() && !is_escaped && pattern[0] == '_') {
      text.remove_prefix(first_character(text).size());
      pattern.remove_prefix(1);
    } else if (!text.empty() && !pattern.empty() && text[0] == pattern[0]) {
      text.remove_prefix(1);
      pattern.remove_prefix(1);
    } else if (retry && !retry->first.empty()) {
      auto& [rest, after] = *retry;
      rest.remove_prefix(first_character(rest).size());
      if (after[0] != '_' && after[0] != '%' && escape.empty())
        rest.remove_prefix(std::min(rest.find(after[0]), rest.size()));
      std::tie(text, pattern) = *retry;
    } else {
      return false;
    }
  }
  return true;
}

// The text of an operand that must be a literal.
std::string literal_at(const Operands& operands, std::size_t index) {
  if (index >= operands.size()) return "";
  const Node* const node = operands[index];
  if (node->type != kText || node->constant() == nullptr || node->is_null())
    throw Mistake(node, "this must be text in single quotes.");
  return std::get<std::string>(*node->constant());
}

Node* like(Nodes& nodes, const Operands& operands) {
  const std::string escape = literal_at(operands, 2);
  if (!escape.empty() && first_character(escape) != escape)
    throw Mistake(operands[2], "the escape must be one character.");
  return map<Text, Text>(nodes, kBoolean, {as_text(nodes, operands[0]), as_text(nodes, operands[1])},
                         [escape](Text text, Text pattern) { return is_like(text, pattern, escape); });
}

Node* like_in_any_case(Nodes& nodes, const Operands& operands) {
  Operands lowered = operands;
  for (Node*& operand : lowered) operand = find_function("lower")->build(nodes, {operand});
  return like(nodes, lowered);
}

// A regular expression, which is compiled again only when its text changes.
class Pattern {
 public:
  // The pattern is operands[1], and any options are operands[options]. Throws Mistake.
  Pattern(const Operands& operands, std::size_t options, Text letters) {
    options_.set_log_errors(false);
    for (const char letter : literal_at(operands, options)) {
      if (letters.find(letter) == Text::npos)
        throw Mistake(operands[options], fmt::format("the options here are the letters of '{}'.", letters));
      if (letter == 'c' || letter == 'i') options_.set_case_sensitive(letter == 'c');
      if (letter == 'l') options_.set_literal(true);
      if (Text("mnps").find(letter) != Text::npos) options_.set_dot_nl(letter == 's');
      is_global = is_global || letter == 'g';
    }
    const Scalar* const constant = operands[1]->constant();
    if (constant == nullptr || !std::holds_alternative<std::string>(*constant)) return;
    try {
      of(std::get<std::string>(*constant));
    } catch (const BadRecord& cause) {
      throw Mistake(operands[1], fmt::format("{}. {}.", cause.what(), cause.remedy()));
    }
  }

  // Null unless the pattern is a constant or has been used.
  const re2::RE2* known() const { return compiled_.get(); }
  const re2::RE2& of(Text text) {
    if (!compiled_ || compiled_->pattern() != text)
      compiled_ = std::make_shared<re2::RE2>(std::string(text), options_);
    if (!compiled_->ok())
      throw BadRecord(fmt::format("the regular expression is bad: {}", compiled_->error()),
                      "Use RE2's syntax");
    return *compiled_;
  }

  bool is_global = false;

 private:
  re2::RE2::Options options_;
  std::shared_ptr<const re2::RE2> compiled_;
};

re2::StringPiece piece_of(Text text) { return {text.empty() ? "" : text.data(), text.size()}; }

// Only \C, which matches a byte, can cut a character.
Text whole_characters(Text result, Text pattern) {
  if (pattern.find("\\C") != Text::npos && find_invalid_utf8(result) != Text::npos)
    throw BadRecord("\\C has cut a character in two", kFixThePattern);
  return result;
}

Node* search_in(Nodes& nodes, Node* texts, Node* patterns, Pattern pattern) {
  if (const re2::RE2* const known = pattern.known()) {
    return map<Text>(nodes, kBoolean, {texts}, [known, owner = std::move(pattern)](Text text) {
      return re2::RE2::PartialMatch(piece_of(text), *known);
    });
  }
  return map<Text, Text>(nodes, kBoolean, {texts, patterns},
                         [pattern = std::move(pattern)](Text text, Text source) mutable {
                           return re2::RE2::PartialMatch(piece_of(text), pattern.of(source));
                         });
}

Node* regexp_matches(Nodes& nodes, const Operands& operands) {
  return search_in(nodes, as_text(nodes, operands[0]), as_text(nodes, operands[1]),
                   Pattern(operands, 2, "cilmnps"));
}

bool has_group(const re2::RE2& pattern, std::int64_t group) {
  return group >= 0 && group <= pattern.NumberOfCapturingGroups();
}

Node* regexp_extract(Nodes& nodes, const Operands& operands) {
  Pattern pattern(operands, 3, "cilmnps");
  Node* const texts = as_text(nodes, operands[0]);
  Node* const number =
      operands.size() > 2 ? as_count(nodes, operands[2]) : nodes.constant(kInteger, Decimal());
  if (pattern.known() != nullptr && number->constant() != nullptr && !number->is_null() &&
      !has_group(*pattern.known(),
                 static_cast<std::int64_t>(std::get<Decimal>(*number->constant()).coefficient)))
    throw Mistake(operands[2], "the pattern has no such group. Put a part of it in parentheses.");
  Node* const part = map<Text, Text, std::int64_t>(
      nodes, kText, {texts, as_text(nodes, operands[1]), number},
      [pattern = std::move(pattern), groups = std::vector<re2::StringPiece>()](Text text, Text source,
                                                                               std::int64_t group) mutable {
        const re2::RE2& compiled = pattern.of(source);
        if (!has_group(compiled, group))
          throw BadRecord(fmt::format("the pattern has no group {}", group), kFixThePattern);
        groups.resize(static_cast<std::size_t>(group) + 1);
        const bool matches = compiled.Match(piece_of(text), 0, text.size(), re2::RE2::UNANCHORED,
                                            groups.data(), static_cast<int>(groups.size()));
        if (!matches || groups.back().empty()) return Text("");
        return whole_characters({groups.back().data(), groups.back().size()}, source);
      });
  return spelled_as(part, texts);
}

// Refuses a result that may be too long, before it is made.
void require_room_for_all(TextRoom room, Text text, const re2::RE2& pattern, Text rewrite) {
  if ((text.size() + 1) * (rewrite.size() + 1) <= kMiB) return;
  std::string rest(text);
  const auto matches = static_cast<std::size_t>(re2::RE2::GlobalReplace(&rest, pattern, ""));
  const auto groups = static_cast<std::size_t>(std::ranges::count(rewrite, '\\'));
  room.require(rest.size() + (matches * (rewrite.size() - groups)) + (groups * (text.size() - rest.size())));
}

Node* regexp_replace(Nodes& nodes, const Operands& operands) {
  Pattern pattern(operands, 3, "cgilmnps");
  Node* const rewrites = as_text(nodes, operands[2]);
  if (std::string error;
      pattern.known() != nullptr && rewrites->constant() != nullptr && !rewrites->is_null() &&
      !pattern.known()->CheckRewriteString(std::get<std::string>(*rewrites->constant()), &error))
    throw Mistake(operands[2],
                  "a backslash here must come before the number of a group of the pattern, or be doubled.");
  Node* const texts = as_text(nodes, operands[0]);
  Node* const replaced = map<Text, Text, Text>(
      nodes, kText, {texts, as_text(nodes, operands[1]), rewrites},
      [pattern = std::move(pattern)](TextRoom room, Text text, Text source, Text rewrite) mutable {
        const re2::RE2& compiled = pattern.of(source);
        require_room_for_all(room, text, compiled,
                             pattern.is_global || rewrite.find('\\') != Text::npos ? rewrite : "");
        std::string result(text);
        const bool matches = pattern.is_global
                                 ? re2::RE2::GlobalReplace(&result, compiled, piece_of(rewrite)) > 0
                                 : re2::RE2::Replace(&result, compiled, piece_of(rewrite));
        return matches ? room.keep(whole_characters(result, source)) : text;
      });
  return with_marks_of(nodes, replaced, {texts, rewrites});
}

constexpr std::array kPatternFunctions{
    Function{"like", like},
    Function{"ilike", like_in_any_case},
    Function{"regexp_matches", regexp_matches, "text, pattern[, options]", 2, 3},
    Function{"regexp_extract", regexp_extract, "text, pattern[, group[, options]]", 2, 4},
    Function{"regexp_replace", regexp_replace, "text, pattern, new[, options]", 3, 4},
};

}  // namespace

Node* search(Nodes& nodes, Node* text, const std::string& pattern) {
  Node* const source = nodes.constant(kText, pattern);
  return search_in(nodes, text, source, Pattern({text, source}, 2, ""));
}

std::span<const Function> pattern_functions() { return kPatternFunctions; }

}  // namespace rankfold::expression

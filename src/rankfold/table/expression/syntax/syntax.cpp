#include "rankfold/table/expression/syntax/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/unicode.h"
#include "rankfold/text/utf8.h"

namespace rankfold::expression {
namespace {

constexpr std::array<std::string_view, 17> kKeywords{"and",   "or",   "not",  "in",   "between", "like",
                                                     "ilike", "is",   "null", "true", "false",   "case",
                                                     "when",  "then", "else", "end",  "escape"};
// The longer ones come first.
constexpr std::array<std::string_view, 18> kSymbols{"<=", ">=", "<>", "!=", "==", "||", "//", "<", ">",
                                                    "=",  "+",  "-",  "*",  "/",  "%",  "(",  ")", ","};

// How tightly an operator binds.
enum Level : std::uint8_t {
  kNoOperator,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kMatch,
  kJoin,
  kSum,
  kProduct,
  kSign
};

constexpr std::array<std::pair<std::string_view, Level>, 23> kLevels{
    {{"or", kOr},         {"and", kAnd},       {"is", kIs},        {"=", kComparison},  {"==", kComparison},
     {"!=", kComparison}, {"<>", kComparison}, {"<", kComparison}, {"<=", kComparison}, {">", kComparison},
     {">=", kComparison}, {"not", kMatch},     {"in", kMatch},     {"between", kMatch}, {"like", kMatch},
     {"ilike", kMatch},   {"||", kJoin},       {"+", kSum},        {"-", kSum},         {"*", kProduct},
     {"/", kProduct},     {"//", kProduct},    {"%", kProduct}}};

bool starts_word(char c) { return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || (c & 0x80) != 0; }
// Dots lead into nested values.
bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '.'; }

std::string in_lower_case(std::string_view word) {
  std::string lower(word);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

bool is_keyword(std::string_view word) {
  return std::ranges::find(kKeywords, in_lower_case(word)) != kKeywords.end();
}

struct Token {
  // A keyword is a symbol, in lower case.
  enum class Kind : std::uint8_t { kEnd, kSymbol, kWord, kQuotedName, kNumber, kText };

  Kind kind = Kind::kEnd;
  std::string text;
  std::size_t place = 0;
};

class Tokens {
 public:
  Tokens(const Source& source, std::size_t start) : source_(source), text_(source.text), at_(start) {
    take();
  }

  const Token& next() const { return next_; }
  bool is_at(std::string_view symbol) const {
    return next_.kind == Token::Kind::kSymbol && next_.text == symbol;
  }
  Token take() { return std::exchange(next_, read()); }
  bool take(std::string_view symbol) {
    if (!is_at(symbol)) return false;
    take();
    return true;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  void skip_digits() { at_ += count_leading_digits(text_.substr(at_)); }

  Token read() {
    using enum Token::Kind;
    const std::size_t start = at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    if (start == text_.size()) return {kEnd, "", start};
    if (peek() == '\'') return {kText, read_quoted(), start};
    if (peek() == '"') return {kQuotedName, read_quoted(), start};
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return {kNumber, read_number(), start};
    while (continues_word(peek()) && starts_word(text_[start])) ++at_;
    if (const std::string_view word = text_.substr(start, at_ - start); !word.empty())
      return is_keyword(word) ? Token{kSymbol, in_lower_case(word), start}
                              : Token{kWord, std::string(word), start};

    const std::string_view rest = text_.substr(start);
    if (rest.starts_with("--")) source_.refuse(start, "-- would start a comment in SQL. Write - - or +.");
    const auto* const symbol =
        std::ranges::find_if(kSymbols, [&](std::string_view known) { return rest.starts_with(known); });
    if (symbol == kSymbols.end()) {
      source_.refuse(start,
                     fmt::format("{} is not an operator. {}", excerpt(rest.substr(0, 1)), advice(rest)));
    }
    at_ += symbol->size();
    return {kSymbol, std::string(*symbol), start};
  }

  static std::string_view advice(std::string_view rest) {
    if (rest.starts_with('&') || rest.starts_with('|') || rest.starts_with('!'))
      return "Write and, or and not.";
    if (rest.starts_with('~')) return "Write regexp_matches(text, 'pattern').";
    if (rest.starts_with('^')) return "Write pow(base, exponent).";
    return "Put text in single quotes, and a column's name in double quotes.";
  }

  // A quote inside is doubled.
  std::string read_quoted() {
    const std::size_t start = at_;
    const char quote = text_[start];
    std::string value;
    do {
      const std::size_t end = text_.find(quote, at_ + 1);
      if (end == std::string_view::npos) source_.refuse(start, "this quote is never closed. Close it.");
      if (at_ != start) value += quote;
      value += text_.substr(at_ + 1, end - at_ - 1);
      at_ = end + 1;
    } while (peek() == quote);
    return value;
  }

  std::string read_number() {
    const std::size_t start = at_;
    skip_digits();
    if (peek() == '.') ++at_;
    skip_digits();
    if (const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        to_lower(peek()) == 'e' && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      skip_digits();
    }
    if (continues_word(peek()))
      source_.refuse(start,
                     "this is not a number. Write plain digits, or put a column's name in double quotes.");
    // As a difference, 2004-05-29 would give a plausible and wrong result.
    const std::string_view day = text_.substr(start, 10);
    if (at_ - start == 4 && day.size() == 10 && std::ranges::count_if(day, is_digit) == 8 && day[4] == '-' &&
        day[7] == '-')
      source_.refuse(start, fmt::format("a date needs quotes. Write '{}'.", day));
    return std::string(text_.substr(start, at_ - start));
  }

  const Source& source_;
  std::string_view text_;
  std::size_t at_;
  Token next_;
};

class Parser {
 public:
  Parser(const Source& source, std::size_t start) : source_(source), tokens_(source, start) {}

  Syntax whole() {
    Syntax all = expression();
    if (tokens_.next().kind != Token::Kind::kEnd) {
      refuse(tokens_.is_at(")")
                 ? "this parenthesis was never opened. Remove it."
                 : "expected an operator. A column's name that has spaces needs double quotes.");
    }
    return all;
  }

 private:
  [[noreturn]] void refuse(std::string_view message) const { source_.refuse(tokens_.next().place, message); }

  void expect(std::string_view symbol) {
    if (!tokens_.take(symbol)) refuse(fmt::format("expected '{}' here.", symbol));
  }

  void add(Syntax& call, Syntax&& operand) const {
    call.depth = std::max(call.depth, operand.depth + 1);
    if (call.depth > kDeepest) source_.refuse_depth(call.place);
    call.operands.push_back(std::move(operand));
  }

  // Makes `operand` the first of a call, which takes its place.
  void wrap(Syntax& operand, std::string_view name, std::size_t place) const {
    Syntax call{.text = std::string(name), .place = place};
    add(call, std::move(operand));
    operand = std::move(call);
  }

  Level next_level() const {
    const auto* const found =
        std::ranges::find_if(kLevels, [&](const auto& entry) { return tokens_.is_at(entry.first); });
    return found == kLevels.end() ? kNoOperator : found->second;
  }

  // Takes the operators that bind more tightly than `outer`.
  Syntax expression(Level outer = kNoOperator) {
    if (++nesting_ > kDeepest) source_.refuse_depth(tokens_.next().place);
    Syntax left = tokens_.is_at("not") || tokens_.is_at("-") || tokens_.is_at("+") ? prefixed() : value();
    for (Level level = next_level(); level > outer; level = next_level()) {
      const Token sign = tokens_.take();
      if (level == kIs) {
        add_null_test(left, sign);
      } else if (level == kMatch) {
        add_match(left, sign);
      } else {
        const bool continues_list =
            level <= kAnd && left.kind == Syntax::Kind::kCall && left.text == sign.text;
        if (!continues_list) wrap(left, sign.text, sign.place);
        add(left, expression(level));
        if (level == kComparison && next_level() == kComparison)
          refuse("comparisons do not chain. Join them with and, or use between.");
      }
    }
    --nesting_;
    return left;
  }

  Syntax prefixed() {
    const Token sign = tokens_.take();
    Syntax operand = expression(sign.text == "not" ? kNot : kSign);
    wrap(operand, sign.text, sign.place);
    return operand;
  }

  void add_null_test(Syntax& left, const Token& sign) {
    const bool is_negated = tokens_.take("not");
    expect("null");
    wrap(left, "is null", sign.place);
    if (is_negated) wrap(left, "not", sign.place);
  }

  void add_match(Syntax& left, const Token& first) {
    const bool is_negated = first.text == "not";
    if (is_negated && (next_level() != kMatch || tokens_.is_at("not")))
      refuse("expected in, between or like.");
    wrap(left, is_negated ? tokens_.take().text : first.text, first.place);
    if (left.text == "in") {
      expect("(");
      add_list(left);
    } else {
      add(left, expression(kMatch));
      if (left.text == "between") expect("and");
      if (left.text == "between" || tokens_.take("escape")) add(left, expression(kMatch));
    }
    if (is_negated) wrap(left, "not", first.place);
  }

  // After the opening parenthesis.
  void add_list(Syntax& call) {
    do {
      add(call, expression());
    } while (tokens_.take(","));
    expect(")");
  }

  Syntax value() {
    using enum Token::Kind;
    if (tokens_.take("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    if (tokens_.is_at("case")) return choice();
    const bool is_literal = tokens_.is_at("null") || tokens_.is_at("true") || tokens_.is_at("false");
    if (const Token& next = tokens_.next(); next.kind == kEnd || (next.kind == kSymbol && !is_literal)) {
      refuse(is_keyword(next.text) ? fmt::format("expected a value. For a column, write \"{}\".", next.text)
                                   : "expected a value, such as a column, a number or 'text'.");
    }
    Token token = tokens_.take();
    if (token.kind == kWord && tokens_.take("(")) return function(token);
    const bool names_type =
        equal_ignoring_case(token.text, "date") || equal_ignoring_case(token.text, "timestamp");
    if (token.kind == kWord && names_type && tokens_.next().kind == kText) {
      Syntax literal = value();
      wrap(literal, in_lower_case(token.text) + " literal", token.place);
      return literal;
    }
    const Syntax::Kind kind = is_literal              ? Syntax::Kind::kCall
                              : token.kind == kText   ? Syntax::Kind::kText
                              : token.kind == kNumber ? Syntax::Kind::kNumber
                                                      : Syntax::Kind::kColumn;
    return {kind, std::move(token.text), token.place};
  }

  Syntax function(const Token& name) {
    Syntax call{.text = in_lower_case(name.text), .place = name.place};
    const Function* const known = find_function(call.text);
    if (known == nullptr) {
      source_.refuse(name.place, fmt::format("no function is named {}. Use one of {}.", excerpt(name.text),
                                             function_names()));
    }
    if (!tokens_.take(")")) add_list(call);
    if (call.operands.size() < known->fewest || call.operands.size() > known->most) {
      source_.refuse(name.place, fmt::format("the number of arguments is wrong. Write {}({}).", known->name,
                                             known->parameters));
    }
    // As in options, year(c) may be the name of a column, which comes first.
    if (const Syntax& first = call.operands.front();
        time_part(call.text) && first.kind == Syntax::Kind::kColumn && !first.text.ends_with(')'))
      return {Syntax::Kind::kColumn, fmt::format("{}({})", call.text, first.text), name.place};
    return call;
  }

  // Its operands are any subject, then tests and results in turn, and then the last result.
  Syntax choice() {
    Syntax call{.text = "case", .place = tokens_.take().place};
    if (!tokens_.is_at("when")) add(call, expression());
    do {
      expect("when");
      add(call, expression());
      expect("then");
      add(call, expression());
    } while (tokens_.is_at("when"));
    add(call, tokens_.take("else") ? expression() : Syntax{.text = "null", .place = call.place});
    expect("end");
    return call;
  }

  const Source& source_;
  Tokens tokens_;
  std::size_t nesting_ = 0;
};

}  // namespace

std::string Source::title() const { return fmt::format("{} {}", option, excerpt(text)); }

std::string Source::title_at(std::size_t place) const {
  if (place >= text.size()) return title() + ", at its end";
  const std::string_view all = text;
  const auto before = std::ranges::count_if(all.substr(0, place), std::not_fn(unicode::is_continuation));
  return fmt::format("{}, at character {}{}", title(), before + 1,
                     place == 0 ? "" : fmt::format(" ({})", excerpt(all.substr(place))));
}

void Source::refuse(std::size_t place, std::string_view message) const {
  throw UsageError(fmt::format("{}: {}", title_at(place), message));
}

void Source::refuse_depth(std::size_t place) const {
  refuse(place,
         fmt::format("the expression has more than {} levels, with those of the computed columns that it "
                     "uses. Compute a part in a job before this one.",
                     kDeepest));
}

Syntax parse(const Source& source, std::size_t start) {
  if (find_invalid_utf8(source.text) != std::string_view::npos)
    throw UsageError(fmt::format("{}: the expression is not UTF-8. Write it in UTF-8.", source.option));
  return Parser(source, start).whole();
}

std::string spelled_name(std::string_view column) {
  if (!column.empty() && starts_word(column[0]) && std::ranges::all_of(column, continues_word) &&
      !is_keyword(column))
    return std::string(column);
  std::string quoted = "\"";
  for (const char c : column) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace rankfold::expression

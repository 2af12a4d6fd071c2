#include "binding/keywords/keywords.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "rankfold/cli/command.h"
#include "rankfold/cli/command_line.h"
#include "rankfold/cli/shared_options.h"
#include "rankfold/text/json_string.h"

namespace rankfold::python {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_letter_or_digit(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

// What the options of one name have in common, in all commands.
struct KnownOption {
  bool is_flag = true;
  bool takes_numbers = false;
  std::set<std::string, std::less<>> choices{};
};
using KnownOptions = std::map<std::string, KnownOption, std::less<>>;

KnownOptions find_known_options() {
  KnownOptions known;
  const auto add_all = [&](const std::function<void(Arguments&)>& declare) {
    for (const OptionInfo& option : describe_options(declare)) {
      KnownOption& same = known[option.name];
      same.is_flag = same.is_flag && option.kind == ValueKind::kFlag;
      same.takes_numbers =
          same.takes_numbers || option.kind == ValueKind::kWhole || option.kind == ValueKind::kNumber;
      same.choices.insert(option.choices.begin(), option.choices.end());
    }
  };
  Settings settings;
  add_all([&](Arguments& add) {
    declare_read_options(add, settings.read);
    declare_write_options(add, settings);
    declare_run_options(add, settings);
  });
  std::function<void(Job&)> owner_of_variables;
  for (const Command& command : registered_commands())
    add_all([&](Arguments& add) { owner_of_variables = command.declare(add); });
  known["--delimiter"].choices = {"tab", "space", "whitespace"};
  known["--types"].choices = {"auto"};
  known["-o"].is_flag = false;
  return known;
}

// The latest that could be taken for more than one word of a message, or for an option.
std::deque<std::string>& noted_arguments() {
  static std::deque<std::string> texts;
  return texts;
}

class Respelling {
 public:
  explicit Respelling(std::string_view message) : message_(message) {}

  std::string text() && {
    copy(place_length());
    while (at_ < message_.size()) {
      // A column's name may look like an option.
      const bool starts_word = (at_ == 0 || message_[at_ - 1] == ' ' || message_[at_ - 1] == '(') &&
                               !text_.ends_with("in column ");
      if (const std::size_t length = std::max(argument_length(at_), quoted_length(at_))) {
        copy(length);
      } else if (!starts_word || message_[at_] != '-' || !respell_option()) {
        copy(1);
      }
    }
    return std::move(text_);
  }

 private:
  void copy(std::size_t length) {
    text_ += message_.substr(at_, length);
    at_ += length;
  }

  bool is_word_at(std::size_t at) const { return at < message_.size() && is_letter_or_digit(message_[at]); }

  // Of the "PATH:LINE: " with which a message may start.
  std::size_t place_length() const {
    const std::size_t colon = message_.find(": ");
    return colon == kNone || message_.starts_with('-') || message_.find(". ") < colon ? 0 : colon;
  }

  std::size_t argument_length(std::size_t at) const {
    std::size_t longest = 0;
    for (const std::string& text : noted_arguments()) {
      if (message_.substr(at).starts_with(text) && !is_word_at(at + text.size()))
        longest = std::max(longest, text.size());
    }
    return longest;
  }

  // An excerpt may hold quotes itself, so it ends at the last closing one before another opens.
  std::size_t quoted_length(std::size_t at) const {
    constexpr std::size_t kLongestExcerpt = 65;
    const char quote = message_[at];
    if ((quote != '\'' && quote != '"') || (at > 0 && (is_word_at(at - 1) || message_[at - 1] == '\\')))
      return 0;
    std::size_t length = 0;
    for (std::size_t end = message_.find(quote, at + 1); end != kNone; end = message_.find(quote, end + 1)) {
      if (length > 0 && (message_[end - 1] == ' ' || end - at > kLongestExcerpt)) break;
      if (!is_word_at(end + 1)) length = end + 1 - at;
    }
    return length;
  }

  bool follows_option() const { return option_end_ && *option_end_ + 1 == at_; }

  // Empty if the sentence goes on there.
  std::string_view value_at(std::size_t at, const KnownOption& option) const {
    if (at >= message_.size() || message_[at - 1] != ' ') return {};
    if (const std::size_t length = std::max(argument_length(at), quoted_length(at)))
      return message_.substr(at, length);
    std::string_view word = message_.substr(at, message_.find_first_of(" \n", at) - at);
    if (word.starts_with('(') || word.starts_with("--")) return {};
    word = word.substr(0, word.find_last_not_of(".,:;)") + 1);
    const bool is_refused = at_ == 0 && message_.substr(at + word.size()).starts_with(':');
    const bool is_prose = std::ranges::all_of(word, [](char byte) { return byte >= 'a' && byte <= 'z'; });
    const bool is_example = text_.ends_with("as in ") || follows_option();
    return !is_prose || is_refused || is_example || option.choices.contains(word) ? word : "";
  }

  bool respell_option() {
    static const KnownOptions known = find_known_options();
    std::size_t end = at_;
    while (is_word_at(end) || message_.substr(end).starts_with('-')) ++end;
    std::string name(message_.substr(at_, end - at_));
    const auto found = known.find(name);
    if (found == known.end()) return false;
    const KnownOption& option = found->second;
    const std::string_view value = option.is_flag ? "" : value_at(end + 1, option);
    const bool is_bare = value.empty() || quoted_length(end + 1) == value.size() ||
                         (option.takes_numbers && (is_json_number(value) || value.size() == 1));
    const std::string spelled = is_bare ? std::string(value) : fmt::format("'{}'", value);
    if (follows_option()) {
      text_.back() = ',';
      text_ += ' ';
    }
    // Each table of a join is read by a call of its own.
    for (const std::string_view side : {"left", "right"}) {
      if (!name.starts_with(fmt::format("--{}-", side))) continue;
      text_ += fmt::format("the {} table's ", side);
      name.erase(0, side.size() + 3);
    }
    if (name == "-o") {
      text_ += fmt::format("write({})", spelled);
    } else {
      const bool is_subject = message_.substr(end).starts_with(':');
      text_ +=
          keyword_of(name) + (is_subject ? "" : "=") + (option.is_flag && !is_subject ? "True" : spelled);
    }
    at_ = value.empty() ? end : end + 1 + value.size();
    option_end_ = at_;
    return true;
  }

  std::string_view message_;
  std::size_t at_ = 0;
  std::optional<std::size_t> option_end_;  // Of the last one that was respelled.
  std::string text_;
};

// A swap of neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({row[j - 1] + 1, above[j] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string keyword_of(std::string_view name) {
  constexpr std::string_view kReserved =
      " and as assert async await break class continue def del elif else except finally for from global if "
      "import in is lambda nonlocal not or pass raise return self try while with yield ";
  std::string keyword(name.substr(name.find_first_not_of('-')));
  for (char& byte : keyword)
    byte = is_letter_or_digit(byte) ? static_cast<char>(std::tolower(static_cast<unsigned char>(byte))) : '_';
  return kReserved.find(" " + keyword + " ") == kNone ? keyword : keyword + "_";
}

std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(wrong, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  return nearest != names.end() && 2 * distance(*nearest) < std::max(wrong.size(), nearest->size()) ? *nearest
                                                                                                    : "";
}

std::string literal(std::string_view text) {
  const char quote = text.find('\'') != kNone && text.find('"') == kNone ? '"' : '\'';
  std::string quoted(1, quote);
  for (const char byte : text) {
    if (byte == quote || byte == '\\') quoted += '\\';
    const auto code = static_cast<unsigned char>(byte);
    quoted += code < ' ' || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, byte);
  }
  return quoted + quote;
}

std::string literal(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + literal(text);
  return texts.size() == 1 ? list : "[" + list + "]";
}

std::string joined_arguments(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : a + ", " + b;
}

std::string in_keywords(std::string_view message) {
  return message.find('-') == kNone ? std::string(message) : Respelling(message).text();
}

void note_argument(const std::string& text) {
  constexpr std::size_t kMostKept = 1000;
  std::deque<std::string>& texts = noted_arguments();
  const bool is_ambiguous = text.find_first_of(" -") != kNone && text.find_first_not_of(" -") != kNone;
  if (!is_ambiguous || std::ranges::count(texts, text) > 0) return;
  if (texts.size() == kMostKept) texts.pop_front();
  texts.push_back(text);
}

}  // namespace rankfold::python

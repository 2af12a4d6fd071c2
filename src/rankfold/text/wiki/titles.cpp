#include "rankfold/text/wiki/titles.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <array>
#include <cstdint>

#include "rankfold/text/percent.h"
#include "rankfold/text/unicode.h"
#include "rankfold/text/utf8.h"
#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {
namespace {

constexpr std::size_t kLongestTitle = 255;  // In bytes, without the namespace.
// Bounds the work on a target. No title is this long, even with its namespace and before NFC.
constexpr std::size_t kLongestCleaned = 4 * kLongestTitle;

enum class TitleByte : std::uint8_t { kPlain, kKept, kSpace, kFragment, kIllegal, kSuspectLead };

constexpr auto kTitleBytes = [] {
  std::array<TitleByte, 256> table{};
  const auto set = [&](std::string_view bytes, TitleByte kind) {
    for (const char byte : bytes) table[static_cast<unsigned char>(byte)] = kind;
  };
  for (std::size_t byte = 0; byte < ' '; ++byte) table[byte] = TitleByte::kIllegal;
  for (std::size_t byte = 0x80; byte < table.size(); ++byte) table[byte] = TitleByte::kKept;
  set("%&:/~", TitleByte::kKept);
  set(" _", TitleByte::kSpace);
  set("#", TitleByte::kFragment);
  set("<>[]{}|\x7F", TitleByte::kIllegal);
  // These start Unicode's spaces, its marks of direction and its replacement character.
  set("\xC2\xE1\xE2\xE3\xEF", TitleByte::kSuspectLead);
  return table;
}();

constexpr TitleByte kind_of(char byte) { return kTitleBytes[static_cast<unsigned char>(byte)]; }

constexpr auto kPlainBytes = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = kTitleBytes[byte] == TitleByte::kPlain || byte == ' ';
  }
  return table;
}();

constexpr bool is_title_space(char32_t code) {
  return code == 0xA0 || code == 0x1680 || code == 0x180E || (code >= 0x2000 && code <= 0x200A) ||
         code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

constexpr bool is_direction_mark(char32_t code) {
  return code == 0x200E || code == 0x200F || (code >= 0x202A && code <= 0x202E);
}

// Wikimedia's wikis leave these as they are, though Unicode gives each a capital. Those whose capital is
// several characters, such as ß, have none in ICU's simple mapping either.
constexpr bool keeps_its_case(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_digraph = code == 0x1C5 || code == 0x1C8 || code == 0x1CB || code == 0x1F2;
  const bool is_georgian = within(0x10D0, 0x10FF);
  const bool is_numeral_or_circled = within(0x2170, 0x217F) || within(0x24D0, 0x24E9);
  return is_digraph || is_georgian || is_numeral_or_circled || code == 0x345 || code == 0xA7B9 ||
         within(0x16E60, 0x16E7F);
}

bool is_nfc(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const nfc = icu::Normalizer2::getNFCInstance(status);
  return nfc != nullptr &&
         nfc->isNormalizedUTF8({text.data(), static_cast<std::int32_t>(text.size())}, status) != 0;
}

bool is_relative_path(std::string_view name) {
  if (name.find('/') == kNowhere) return name == "." || name == "..";
  return name.starts_with("./") || name.starts_with("../") || name.ends_with("/.") || name.ends_with("/..") ||
         name.find("/./") != kNowhere || name.find("/../") != kNowhere;
}

bool may_name_a_page(std::string_view name) {
  return !name.empty() && name.size() <= kLongestTitle && name.front() != ':' && !is_relative_path(name) &&
         name.find("~~~") == kNowhere;
}

}  // namespace

std::size_t TitleSpeller::plain_length(std::string_view text) {
  std::size_t length = 0;
  bool after_space = true;
  bool has_extra_space = false;
  for (; length < text.size() && kPlainBytes[static_cast<unsigned char>(text[length])]; ++length) {
    const bool is_space = text[length] == ' ';
    has_extra_space |= is_space && after_space;
    after_space = is_space;
  }
  return has_extra_space || after_space || length > kLongestTitle || text.front() == '.' ? 0 : length;
}

std::string_view TitleSpeller::spell(std::string_view target) {
  std::string_view name = clean(decode(target));
  if (consume(name, ":")) name = trim(name);
  const WikiNamespace* space = &names_.articles;
  // The wiki's own prefix may come before a namespace.
  for (std::size_t colon = 0;
       space->key == WikiNamespace::kArticle && (colon = name.find(':')) != kNowhere;) {
    const WikiNamespace* const named = names_.find(trim(name.substr(0, colon)), scratch_);
    if (named == nullptr) break;
    space = named;
    name = trim(name.substr(colon + 1));
  }
  if (!may_name_a_page(name)) return {};
  title_.clear();
  if (space->key != WikiNamespace::kArticle) title_.append(space->name).push_back(':');
  if (space->title_case == TitleCase::kFirstLetter) {
    append_capitalised(name);
  } else {
    title_ += name;
  }
  return title_;
}

// Resolves %XX and then entities. Empty if the result is not UTF-8.
std::string_view TitleSpeller::decode(std::string_view target) {
  if (target.find('%') != kNowhere) {
    scratch_ = percent_decoded(target);
    target = scratch_;
    if (find_invalid_utf8(target) != kNowhere) return {};
  }
  if (target.find('&') == kNowhere) return target;
  decoded_.clear();
  for (std::size_t at = 0; (at = target.find('&')) != kNowhere;) {
    const Entities::Entity entity = entities_.read(target.substr(at));
    decoded_.append(target.substr(0, at)).append(entity.text);
    target.remove_prefix(at + entity.length);
  }
  return decoded_.append(target);
}

// Drops the fragment, leaves single spaces between words, and applies NFC. Empty if a character is illegal.
std::string_view TitleSpeller::clean(std::string_view target) {
  cleaned_.resize(std::min(target.size(), kLongestCleaned) + 1);
  char* const start = cleaned_.data();
  char* out = start;
  const auto add_space = [&] {
    if (out != start && out[-1] != ' ') *out++ = ' ';
  };
  unsigned all_bits = 0;
  for (std::size_t at = 0; at < target.size(); ++at) {
    if (out == start + kLongestCleaned) return {};
    const TitleByte kind = kind_of(target[at]);
    if (kind == TitleByte::kSuspectLead) {
      const auto [code, length] = unicode::decode(target.substr(at));
      if (length == 0 || code == 0xFFFD) return {};
      if (is_title_space(code)) add_space();
      if (is_title_space(code) || is_direction_mark(code)) {
        at += length - 1;
        continue;
      }
    } else if (kind == TitleByte::kSpace) {
      add_space();
      continue;
    } else if (kind == TitleByte::kFragment) {
      break;
    } else if (kind == TitleByte::kIllegal) {
      return {};
    }
    all_bits |= static_cast<unsigned char>(target[at]);
    *out++ = target[at];
  }
  const std::string_view name = trim({start, out});
  if (all_bits < 0x80 || is_nfc(name)) return name;
  return cleaned_ = unicode::to_nfc(name);
}

void TitleSpeller::append_capitalised(std::string_view name) {
  constexpr char32_t kDottedCapital = 0x130;
  const auto [code, length] = unicode::decode(name);
  if (code == 'i' && names_.has_dotted_capital_i) {
    append_character(title_, kDottedCapital);
  } else if (length > 0) {
    append_character(
        title_, keeps_its_case(code) ? code : static_cast<char32_t>(u_toupper(static_cast<UChar32>(code))));
  }
  title_ += name.substr(length);
}

}  // namespace rankfold::wikitext

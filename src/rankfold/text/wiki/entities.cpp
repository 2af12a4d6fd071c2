#include "rankfold/text/wiki/entities.h"

#include <charconv>
#include <cstdint>

#include "rankfold/text/html_entities.h"
#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {
namespace {

constexpr std::size_t kLongestEntity = 34;
constexpr std::size_t kMostKnownEntities = 4096;

constexpr bool may_be_referred_to(std::uint32_t code) {
  return code == '\t' || code == '\n' || (code >= ' ' && code <= '~') || (code >= 0xA0 && code <= 0xD7FF) ||
         (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
}

}  // namespace

Entities::Entity Entities::read(std::string_view text) {
  constexpr Entity kAmpersand{"&", 1};
  text = text.substr(0, kLongestEntity);
  const bool is_numbered = text.starts_with("&#");
  const std::size_t end = kAlphanumerics.skip(text, is_numbered ? 2 : 1);
  if (end < 3 || end == text.size() || text[end] != ';') return kAmpersand;
  const std::string_view meaning =
      is_numbered ? numbered(text.substr(2, end - 2)) : named(text.substr(0, end + 1));
  return meaning.empty() ? kAmpersand : Entity{meaning, end + 1};
}

std::string_view Entities::numbered(std::string_view digits) {
  const int base = consume(digits, "x") || consume(digits, "X") ? 16 : 10;
  const char* const end = digits.data() + digits.size();
  std::uint32_t code = 0;
  if (std::from_chars(digits.data(), end, code, base).ptr != end || !may_be_referred_to(code)) return {};
  scratch_.clear();
  append_character(scratch_, code);
  return scratch_;
}

std::string_view Entities::named(std::string_view spelling) {
  scratch_ = spelling;
  if (const auto found = known_.find(scratch_); found != known_.end()) return found->second;
  if (known_.size() == kMostKnownEntities) known_.clear();
  std::string meaning = decoded_html_attribute(spelling);
  if (meaning == spelling) meaning.clear();
  return known_.emplace(scratch_, std::move(meaning)).first->second;
}

}  // namespace rankfold::wikitext

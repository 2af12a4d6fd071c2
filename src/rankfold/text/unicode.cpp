#include "rankfold/text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "rankfold/base/error.h"

namespace rankfold::unicode {
namespace {

constexpr UChar32 kDottedCapitalI = 0x130;  // Lower-cases to two characters.
constexpr UChar32 kCapitalSigma = 0x3A3;    // Lower-cases by its context.

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw Error(std::string("ICU cannot convert a word: ") + u_errorName(status));
}

const icu::Normalizer2& nfc() {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
  check(status);
  return *normalizer;
}

// ICU counts in 32 bits, and a conversion can triple the length.
icu::StringPiece piece(std::string_view text) {
  if (text.size() > std::size_t{1} << 29) throw BadRecord("a word is longer than 512 MiB");
  return {text.data(), static_cast<std::int32_t>(text.size())};
}

Traits normalization_traits(UChar32 code) {
  const std::int32_t quick_check = u_getIntPropertyValue(code, UCHAR_NFC_QUICK_CHECK);
  if (quick_check == UNORM_NO) return kReplaced;
  if (quick_check == UNORM_MAYBE) return kComposes;
  return u_getCombiningClass(code) != 0 ? kReorders : 0;
}

// Whether ICU has a dictionary for the script of this letter, mark or digit. Digits are left out.
bool needs_dictionary(UChar32 code) {
  constexpr UChar32 kFirstThai = 0xE00, kVoicedMark = 0xFF9E, kSemiVoicedMark = 0xFF9F;
  if (code < kFirstThai) return false;
  switch (u_getIntPropertyValue(code, UCHAR_SCRIPT)) {
    case USCRIPT_HAN:
    case USCRIPT_HIRAGANA:
    case USCRIPT_KATAKANA:
      return true;
    case USCRIPT_THAI:
    case USCRIPT_LAO:
    case USCRIPT_KHMER:
    case USCRIPT_MYANMAR:
      return u_isdigit(code) == 0;
    case USCRIPT_COMMON:  // The marks that hiragana and katakana share, such as ー.
      return u_getIntPropertyValue(code, UCHAR_WORD_BREAK) == U_WB_KATAKANA || code == kVoicedMark ||
             code == kSemiVoicedMark;
    default:
      return false;
  }
}

// Calls f(combining class, bytes) for each mark that `marks` decompose into.
template <class F>
void for_each_mark(std::string_view marks, F f) {
  const icu::Normalizer2& normalizer = nfc();
  icu::UnicodeString parts;
  while (!marks.empty()) {
    const Character mark = decode(marks);
    marks.remove_prefix(mark.length);
    if (normalizer.getDecomposition(static_cast<UChar32>(mark.code), parts) == 0)
      parts.setTo(static_cast<UChar32>(mark.code));
    for (std::int32_t at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
      std::string bytes;
      f(normalizer.getCombiningClass(parts.char32At(at)),
        parts.tempSubStringBetween(at, parts.moveIndex32(at, 1)).toUTF8String(bytes));
    }
  }
}

// Appends the marks in canonical order, by a counting sort.
void append_ordered(std::string_view marks, std::string& to) {
  std::array<std::size_t, 256> places{};
  for_each_mark(marks, [&](std::uint8_t kind, std::string_view bytes) { places[kind] += bytes.size(); });
  std::size_t end = to.size();
  for (std::size_t& place : places) place = std::exchange(end, end + place);
  to.resize(end);
  for_each_mark(marks, [&](std::uint8_t kind, std::string_view bytes) {
    places[kind] += bytes.copy(to.data() + places[kind], bytes.size());
  });
}

// The length of the run of marks that NFC may reorder at the start of `text`.
std::size_t marks_length(std::string_view text) {
  constexpr char32_t kFirstMark = 0x300;
  for (std::size_t length = 0;;) {
    const Character next = decode(text.substr(length));
    if (next.code < kFirstMark ||
        u_getIntPropertyValue(static_cast<UChar32>(next.code), UCHAR_LEAD_CANONICAL_COMBINING_CLASS) == 0)
      return length;
    length += next.length;
  }
}

// ICU orders marks by insertion, which takes quadratic time. This gives an equivalent text whose long runs of
// marks are in order already, or nothing if it has none.
std::optional<std::string> with_ordered_marks(std::string_view text) {
  constexpr std::size_t kLongRun = 128;
  std::string ordered;
  std::size_t copied = 0;
  for (std::size_t at = 0; at + kLongRun < text.size();) {
    const std::size_t length = marks_length(text.substr(at));
    if (length > kLongRun) {
      ordered.reserve(text.size());
      ordered += text.substr(copied, at - copied);
      append_ordered(text.substr(at, length), ordered);
      copied = at + length;
    }
    at += std::max<std::size_t>(length, 1);
  }
  if (copied == 0) return std::nullopt;
  ordered += text.substr(copied);
  return ordered;
}

}  // namespace

Character decode(std::string_view text) {
  if (text.empty()) return {0, 0};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const std::size_t size = std::min<std::size_t>(text.size(), U8_MAX_LENGTH);
  std::size_t length = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, length, size, code);  // NOLINT(bugprone-inc-dec-in-conditions): within ICU's macro
  return code < 0 ? Character{0, 0} : Character{static_cast<char32_t>(code), length};
}

bool is_invisible(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  return u_charType(code) == U_FORMAT_CHAR &&
         u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0 &&
         u_getIntPropertyValue(code, UCHAR_WORD_BREAK) != U_WB_OTHER;
}

Traits look_up_traits(char32_t character) {
  if (is_invisible(character)) return kReplaced;
  const auto code = static_cast<UChar32>(character);
  const UChar32 lower = u_tolower(code);
  // A few ideographs are not classed as letters, such as the zero in 二〇二四.
  const bool word = (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) != 0 ||
                    u_hasBinaryProperty(code, UCHAR_IDEOGRAPHIC) != 0;
  Traits traits = word ? normalization_traits(code) : kNotWord;
  if (word && needs_dictionary(code)) traits |= kUnspaced;
  if (lower != code) {
    const bool in_table = U8_LENGTH(code) <= 2 && U8_LENGTH(lower) == U8_LENGTH(code);
    if (!in_table || code == kDottedCapitalI || code == kCapitalSigma) traits |= kSpecialLower;
  }
  if (u_hasBinaryProperty(code, UCHAR_CASE_IGNORABLE) == 0) {
    if (u_hasBinaryProperty(code, UCHAR_CASED) == 0) {
      traits |= kCaseless;
    } else if (word) {
      traits |= kCased;
    }
  }
  if (word && nfc().isInert(code) != 0 && (lower == code || nfc().isInert(lower) != 0)) traits |= kInert;
  return traits;
}

Tables::Tables() {
  // A third of the table is one block of ideographs, which are all alike.
  constexpr char32_t kFirstIdeograph = 0x4E00, kLastIdeograph = 0x9FA5;
  for (char32_t code = 0; code < basic.size(); ++code)
    basic[code] = code > kFirstIdeograph && code <= kLastIdeograph ? basic[code - 1] : look_up_traits(code);
  for (char32_t code = 0x80; code < lower.size(); ++code) {
    const UChar32 small = u_tolower(static_cast<UChar32>(code));
    lower[code] = {static_cast<char>(0xC0 | small >> 6), static_cast<char>(0x80 | (small & 0x3F))};
  }
}

const Tables& tables() {
  static const Tables kTables;
  return kTables;
}

std::string to_lower(std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result, piece(text).length());
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8ToLower("", 0, piece(text), sink, nullptr, status);
  check(status);
  return result;
}

std::string to_nfc(std::string_view text) {
  const std::optional<std::string> ordered = with_ordered_marks(text);
  if (ordered) text = *ordered;
  std::string result;
  icu::StringByteSink<std::string> sink(&result, piece(text).length());
  UErrorCode status = U_ZERO_ERROR;
  nfc().normalizeUTF8(0, piece(text), sink, nullptr, status);
  check(status);
  return result;
}

}  // namespace rankfold::unicode

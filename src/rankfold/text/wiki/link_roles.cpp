#include "rankfold/text/wiki/link_roles.h"

#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {
namespace {

constexpr ByteSet kTitleSpaces(" _");

bool has_media_extension(std::string_view name) {
  constexpr auto kExtensions = word_list("jpg", "jpeg", "png", "svg", "gif", "tif", "tiff", "webp", "xcf",
                                         "bmp", "pdf", "djvu", "ogg", "oga", "ogv", "webm", "mpg", "mpeg",
                                         "mp3", "mp4", "wav", "flac", "opus", "mid", "midi", "stl");
  const std::size_t dot = name.rfind('.');
  if (dot == kNowhere) return false;
  const std::string_view rest = name.substr(dot + 1);
  const std::size_t length = kAlphanumerics.skip(rest);
  // A pasted name often ends with an invisible mark of direction.
  const bool is_last = length == rest.size() || rest.substr(length) == "\xE2\x80\x8E";
  return is_last && is_one_of(rest.substr(0, length), kExtensions);
}

bool names_another_project(std::string_view prefix) {
  return is_one_of(prefix, word_list("b", "c", "commons", "d", "doi", "hdl", "irc", "m", "meta", "mos", "mw",
                                     "n", "q", "rfc", "s", "v", "voy", "w", "wikt", "wmf", "wp", "wt"));
}

// ISO 639-1, with the withdrawn codes that wikis still use: bh, mo and sh.
constexpr std::string_view kLanguagesOfTwoLetters =
    "aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv "
    "dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig "
    "ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh "
    "mi mk ml mn mo mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro "
    "ru rw sa sc sd se sg sh si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw "
    "ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu";

// A dump does not list these prefixes either, so longer ones are told by their form: nds, roa-rup.
bool looks_like_language(std::string_view prefix) {
  const std::size_t length = std::min(prefix.find('-'), prefix.size());
  if (kLanguageCodeBytes.skip(prefix) != prefix.size()) return false;
  return prefix == "simple" || length == 3 ||
         (length == 2 && kLanguagesOfTwoLetters.find(prefix.substr(0, 2)) != kNowhere);
}

}  // namespace

bool is_hidden_link(std::string_view target, const WikiSite::Names& names, std::string& scratch) {
  const std::size_t colon = target.find(':');
  if (colon == kNowhere) return false;
  const std::string_view prefix = kTitleSpaces.trim(target.substr(0, colon));
  if (prefix.empty()) return false;
  if (const WikiNamespace* const space = names.find(prefix, scratch)) {
    return space->key == WikiNamespace::kFile || space->key == WikiNamespace::kCategory;
  }
  if (names_another_project(prefix)) return false;
  return looks_like_language(prefix) || has_media_extension(kTitleSpaces.trim(target.substr(colon + 1)));
}

bool leads_to_commons(std::string_view target) {
  consume(target, ":");
  return starts_ignoring_case(target, "commons:");
}

}  // namespace rankfold::wikitext

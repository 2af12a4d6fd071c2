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

// A dump does not list these prefixes either, so they are told by their form: de, nds, zh-min-nan.
bool looks_like_language(std::string_view prefix) {
  const std::size_t length = std::min(prefix.find('-'), prefix.size());
  return prefix == "simple" ||
         (length >= 2 && length <= 3 && kLanguageCodeBytes.skip(prefix) == prefix.size());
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

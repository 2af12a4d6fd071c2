#include "rankfold/text/wiki/coordinates.h"

#include <fast_float/fast_float.h>

#include <array>
#include <cmath>
#include <span>
#include <string>

#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {
namespace {

constexpr std::string_view kCoord = "coord";
constexpr ByteSet kNameSpaces(" \t\n\r_");

struct CoordArguments {
  // Up to four for each axis, and then the likes of "type:city_region:AD".
  std::array<std::string_view, 10> numbered;
  std::string_view display;
};

bool names_coord(std::string_view name, const WikiSite::Names& names) {
  if (const std::size_t colon = name.find(':'); colon != kNowhere) {
    std::string scratch;
    const WikiNamespace* const space = names.find(kNameSpaces.trim(name.substr(0, colon)), scratch);
    if (space == nullptr || space->key != WikiNamespace::kTemplate) return false;
    name.remove_prefix(colon + 1);
  }
  return equal_ignoring_case(kNameSpaces.trim(name), kCoord);
}

// Each argument follows a pipe.
CoordArguments split_arguments(std::string_view text) {
  CoordArguments arguments;
  std::size_t count = 0;
  while (consume(text, "|")) {
    const std::string_view argument = text.substr(0, text.find('|'));
    text.remove_prefix(argument.size());
    const std::size_t equals = argument.find('=');
    if (equals == kNowhere) {
      if (count < arguments.numbered.size()) arguments.numbered[count++] = kWhitespace.trim(argument);
      continue;
    }
    const std::string_view name = kWhitespace.trim(argument.substr(0, equals));
    const std::string_view value = kWhitespace.trim(argument.substr(equals + 1));
    if (equal_ignoring_case(name, "display")) arguments.display = value;
    if (name.size() == 1 && name[0] >= '1' && name[0] <= '9') {
      arguments.numbered[static_cast<std::size_t>(name[0] - '1')] = value;
    }
  }
  return arguments;
}

// What follows `word` in `text`, in any case.
std::optional<std::string_view> text_after(std::string_view text, std::string_view word) {
  const auto found = std::ranges::search(text, word, {}, to_lower);
  if (found.empty()) return {};
  return std::string_view(found.end(), text.end());
}

bool shows_in_title(std::string_view display) {
  return text_after(display, "title") || is_one_of(display, word_list("t", "it", "ti"));
}

bool names_another_globe(std::string_view argument) {
  const std::optional<std::string_view> globe = text_after(argument, "globe:");
  return globe && !starts_ignoring_case(kWhitespace.trim(*globe), "earth");
}

// Here and below, NaN stands for what is not valid. It fails every test of a range.
double unsigned_number(std::string_view text) {
  if (text.empty() || !(is_digit(text.front()) || text.front() == '.')) return NAN;
  double value = NAN;
  const char* const end = text.data() + text.size();
  return fast_float::from_chars(text.data(), end, value).ptr == end ? value : NAN;
}

double signed_degrees(std::string_view text) {
  if (consume(text, "-") || consume(text, "−")) return 0 - unsigned_number(text);
  consume(text, "+");
  return unsigned_number(text);
}

// `parts` is degrees, perhaps minutes and seconds, and one of the two `hemispheres`, of which the first is
// positive.
double hemisphere_degrees(std::span<const std::string_view> parts, std::string_view hemispheres) {
  const std::size_t side = parts.back().size() == 1 ? hemispheres.find(to_lower(parts.back()[0])) : kNowhere;
  if (side == kNowhere) return NAN;
  // One division at the end, so that 32° 42′ is the double nearest to 32.7.
  double units = unsigned_number(parts.front());
  double units_per_degree = 1;
  for (const std::string_view part : parts.subspan(1, parts.size() - 2)) {
    const double sixtieths = part.empty() ? 0 : unsigned_number(part);
    if (sixtieths >= 60) return NAN;
    units = (units * 60) + sixtieths;
    units_per_degree *= 60;
  }
  return (side == 0 ? units : 0 - units) / units_per_degree;
}

WikiCoordinates place_of(std::span<const std::string_view> numbered) {
  for (std::size_t parts = 2; parts <= 4; ++parts) {
    if (!is_one_of(numbered[parts - 1], word_list("n", "s"))) continue;
    return {.lon = hemisphere_degrees(numbered.subspan(parts, parts), "ew"),
            .lat = hemisphere_degrees(numbered.first(parts), "ns")};
  }
  // More numbers are degrees and minutes that lack their hemispheres.
  if (!std::isnan(signed_degrees(numbered[2])) || !std::isnan(signed_degrees(numbered[3]))) return {NAN, NAN};
  return {.lon = signed_degrees(numbered[1]), .lat = signed_degrees(numbered[0])};
}

}  // namespace

bool may_be_coord(std::string_view call) {
  static constexpr ByteSet kNameEnds("|<{");
  const std::size_t end = kNameEnds.find(call);
  if (end == call.size() || call[end] != '|') return call.substr(end).starts_with("<!--");
  const std::string_view name = kNameSpaces.trim(call.substr(0, end));
  return name.size() >= kCoord.size() &&
         equal_ignoring_case(name.substr(name.size() - kCoord.size()), kCoord);
}

std::optional<WikiCoordinates> title_coordinates(std::string_view call, const WikiSite::Names& names) {
  const std::string_view name = call.substr(0, call.find('|'));
  if (!names_coord(name, names)) return {};
  const CoordArguments arguments = split_arguments(call.substr(name.size()));
  if (!shows_in_title(arguments.display) || std::ranges::any_of(arguments.numbered, names_another_globe))
    return {};
  const WikiCoordinates place = place_of(arguments.numbered);
  if (std::abs(place.lon) <= 180 && std::abs(place.lat) <= 90) return place;
  return {};
}

}  // namespace rankfold::wikitext

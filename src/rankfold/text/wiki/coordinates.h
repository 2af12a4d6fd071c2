// Reads the template {{coord}}, by the rules of English Wikipedia's Module:Coordinates.
#pragma once

#include <optional>
#include <string_view>

#include "rankfold/text/wiki/names.h"
#include "rankfold/text/wiki/wikitext.h"

namespace rankfold::wikitext {

// `call` is what stands between a template's braces. A quick test, which most templates fail.
bool may_be_coord(std::string_view call);

// The place on Earth that the template shows beside the title, if it is {{coord}} and does so. Here `call` is
// free of comments, and of the pipes of links and inner templates.
std::optional<WikiCoordinates> title_coordinates(std::string_view call, const WikiSite::Names& names);

}  // namespace rankfold::wikitext

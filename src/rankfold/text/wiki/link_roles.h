// Which links a reader does not see in the text.
#pragma once

#include <string>
#include <string_view>

#include "rankfold/text/wiki/names.h"

namespace rankfold::wikitext {

// Whether [[target]] embeds a file, puts the page into a category, or names the page in another language.
// `scratch` saves an allocation.
bool is_hidden_link(std::string_view target, const WikiSite::Names& names, std::string& scratch);

// Without a label, such a link shows only an address, as in Commons:Category:Ulm.
bool leads_to_commons(std::string_view target);

}  // namespace rankfold::wikitext

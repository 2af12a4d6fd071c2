// What stands around the pages of a dump: the root's tags, the siteinfo, and entries of the log.
#pragma once

#include <optional>
#include <string_view>

#include "rankfold/base/error.h"
#include "rankfold/text/wiki/site.h"

namespace rankfold {

// Takes the text that starts a file, and sets `site`; or the text that follows a page of `site`. Dumps of one
// wiki may follow each other. On a BadRecord, `text` starts at the fault.
void read_frame(std::string_view& text, std::optional<WikiSiteInfo>& site);

// Whether a file that ends with this text has not been cut off.
bool ends_dump(std::string_view text);
// The fault if it has, which cannot be skipped.
BadRecord cut_off_dump();

}  // namespace rankfold

// HTML's character references, such as &eacute;.
#pragma once

#include <string>
#include <string_view>

namespace rankfold {

// The text that `raw` stands for as the value of an attribute. A call takes some microseconds.
std::string decoded_html_attribute(std::string_view raw);

}  // namespace rankfold

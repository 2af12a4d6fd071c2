// Finds the links of HTML in one pass. It follows the standard's rules for tags, comments and raw text, but
// builds no tree.
//
// No packaged parser does this in bounded memory. Gumbo builds the standard's tree, whose size and time grow
// with the square of the page: 13 KB of <p><b id=N> take 125 MiB. libxml2 2.9 streams, but by the rules of
// HTML 4: it finds links in a <textarea>, and lacks most named references.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace rankfold {

// No path is longer, so an address is read only this far.
inline constexpr std::size_t kLongestHref = 4096;

enum class LinkTag : std::uint8_t { kAnchor, kBase };

// Calls f(href) for each <a> and <area>, or for each <base>, in order. Character references are decoded.
void for_each_href(std::string_view html, LinkTag wanted, const std::function<void(std::string_view)>& f);

}  // namespace rankfold

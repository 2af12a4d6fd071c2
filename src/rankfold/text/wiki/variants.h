// The markup with which wikis in Chinese, Serbian and some other languages spell a word for each script.
#pragma once

#include <cstddef>
#include <span>

namespace rankfold::wikitext {

// Replaces each -{...}- with the first spelling that it shows, in place. Returns the new length.
std::size_t choose_variants(std::span<char> prose);

}  // namespace rankfold::wikitext

// Finds the words of scripts that are written without spaces, by ICU's dictionaries.
#pragma once

#include <functional>
#include <string_view>

namespace rankfold::unicode {

// Whether `text` has a character that is kUnspaced.
bool has_unspaced(std::string_view text);

// Calls f(word) with a view of each word of `run`, which is a run of word characters in NFC. Whatever stands
// between its unspaced stretches, such as Latin letters or digits, is one word. The words depend on the run
// alone. The dictionaries are loaded on first use.
void for_each_dictionary_word(std::string_view run, const std::function<void(std::string_view)>& f);

}  // namespace rankfold::unicode

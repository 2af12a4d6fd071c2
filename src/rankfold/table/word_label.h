// What plans and checkpoints call a function that cuts text into Tokens::kWords.
#pragma once

namespace rankfold {

// A stage that was saved under another label is redone, so this changes whenever the rules for words do.
inline constexpr const char* kWordsLabel = "words";

}  // namespace rankfold

// Tells a shell how the word under the cursor may go on. completions/ holds the shells' side.
#pragma once

#include <string>
#include <vector>

#include "rankfold/cli/command.h"

namespace rankfold {

// If `words` are "--complete" and then a command line up to the cursor, prints the candidates for its last
// word, one a line, and returns true. With none, the shell offers files.
bool answer_completion(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace rankfold

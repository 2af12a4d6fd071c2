// Parses one command's arguments.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rankfold/cli/arguments.h"
#include "rankfold/runtime/settings.h"

namespace rankfold {

struct CommandLine {
  Settings settings;
  std::string help;  // If it is set, the user asked for it, and no job runs.
};

// `invocation` is how the command is called, as "rankfold wordcount". Throws UsageError.
CommandLine parse_command_line(const std::string& invocation, const std::string& summary,
                               const std::string& example, const std::function<void(Arguments&)>& declare,
                               std::vector<std::string> words);

// What may stand where `word` is being typed after `previous`: options, or an option's choices.
std::vector<std::string> complete_arguments(const std::function<void(Arguments&)>& declare,
                                            const std::string& previous, const std::string& word);

}  // namespace rankfold

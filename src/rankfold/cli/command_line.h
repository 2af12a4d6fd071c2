// Parses one command's arguments.
#pragma once

#include <functional>
#include <string>
#include <utility>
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

struct OptionInfo {
  std::string name;  // "--top", "-n" if it has no long name, or "FILE" if it is positional.
  ValueKind kind;
  bool is_required;
  std::string placeholder;
  std::string help;
  std::vector<std::string> choices{};

  bool is_positional() const { return !name.starts_with('-'); }
};

// In the order of their declaration, without the shared options.
std::vector<OptionInfo> describe_options(const std::function<void(Arguments&)>& declare);

// Each is an OptionInfo's name and a value. A list comes once for each of its values, and a flag has "true".
using GivenOptions = std::vector<std::pair<std::string, std::string>>;

// Sets options as a command line would, but no value can be mistaken for an option. Returns the defaults that
// the declaration has chosen for the shared options. Throws UsageError.
Settings give_options(const std::function<void(Arguments&)>& declare, const GivenOptions& given);

// What may stand where `word` is being typed after `previous`: options, or an option's choices.
std::vector<std::string> complete_arguments(const std::function<void(Arguments&)>& declare,
                                            const std::string& previous, const std::string& word);

}  // namespace rankfold

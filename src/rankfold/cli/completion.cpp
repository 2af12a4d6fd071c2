#include "rankfold/cli/completion.h"

#include <fmt/core.h>

#include <set>

#include "rankfold/cli/command_line.h"

namespace rankfold {

bool answer_completion(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  if (words.size() < 2 || words.front() != "--complete") return false;
  std::string typed;
  for (std::size_t word = 1; word + 1 < words.size(); ++word) typed += words[word] + " ";
  std::set<std::string> candidates;
  for (const Command& command : commands) {
    const std::string name = command.name.empty() ? "" : command.name + " ";
    if (typed.starts_with(name)) {
      for (std::string& candidate :
           complete_arguments(command.declare, words[words.size() - 2], words.back()))
        candidates.insert(std::move(candidate));
    } else if (name.starts_with(typed)) {
      candidates.insert(name.substr(typed.size(), name.find(' ', typed.size()) - typed.size()));
    }
  }
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(words.back())) fmt::print("{}\n", candidate);
  }
  return true;
}

}  // namespace rankfold

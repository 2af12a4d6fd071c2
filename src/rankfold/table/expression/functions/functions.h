// The table of functions and operators. Each family lists its own beside their code.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold::expression {

class Node;
class Nodes;

struct Function {
  static constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

  std::string_view name;
  // Throws Mistake.
  Node* (*build)(Nodes& nodes, const std::vector<Node*>& operands) = nullptr;
  // For messages. An operator has none, and its syntax settles the number of its operands.
  std::string_view parameters{};
  std::size_t fewest = 1;
  std::size_t most = 1;
};

// Null if none has this name, which is in lower case.
const Function* find_function(std::string_view name);
// Those that are called by name, with commas between them.
std::string function_names();

std::span<const Function> number_functions();
std::span<const Function> comparison_functions();
std::span<const Function> logic_functions();
std::span<const Function> text_functions();
std::span<const Function> pattern_functions();
std::span<const Function> time_functions();

}  // namespace rankfold::expression

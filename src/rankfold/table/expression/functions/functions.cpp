#include "rankfold/table/expression/functions/functions.h"

#include <fmt/ranges.h>

#include <map>

namespace rankfold::expression {
namespace {

const std::map<std::string_view, const Function*>& all_functions() {
  static const auto all = [] {
    std::map<std::string_view, const Function*> by_name;
    for (const auto family : {number_functions, comparison_functions, logic_functions, text_functions,
                              pattern_functions, time_functions}) {
      for (const Function& function : family()) by_name[function.name] = &function;
    }
    return by_name;
  }();
  return all;
}

}  // namespace

const Function* find_function(std::string_view name) {
  const auto found = all_functions().find(name);
  return found != all_functions().end() ? found->second : nullptr;
}

std::string function_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, function] : all_functions()) {
    if (!function->parameters.empty()) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace rankfold::expression

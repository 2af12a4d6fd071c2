#include "rankfold/base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace rankfold {

void throw_system_error(std::string_view path, std::string_view action, std::string_view remedy) {
  const int cause = errno;
  throw Error(
      fmt::format("{}: cannot {}: {}. {}", path, action, std::generic_category().message(cause), remedy));
}

}  // namespace rankfold

#include "binding/script/process.h"

#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

#include "rankfold/runtime/subprocess.h"

namespace rankfold::python {
namespace {

using Environment = std::map<std::string, std::string>;

Environment read_environment() {
  Environment variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

void restore_environment(const Environment& before) {
  for (const auto& [name, value] : read_environment()) {
    if (!before.contains(name)) unsetenv(name.c_str());
  }
  for (const auto& [name, value] : before) setenv(name.c_str(), value.c_str(), 1);
}

// Open MPI reads some of these only when a part of it, such as its files, is first used.
bool is_users_setting(std::string_view name) {
  return name.starts_with("OMPI_MCA_") && !name.starts_with("OMPI_MCA_ess") &&
         !name.starts_with("OMPI_MCA_orte") && !name.starts_with("OMPI_MCA_pmix");
}

}  // namespace

bool has_mpi_started() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

bool has_mpi_ended() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

void start_mpi(std::optional<MpiSession>& session) {
  if (has_mpi_started()) return;
  const Environment before = read_environment();
  session.emplace();
  restore_environment(before);
}

void forget_launcher() {
  for (const auto& [name, value] : read_environment()) {
    if (is_from_launcher(name) && !is_users_setting(name)) unsetenv(name.c_str());
  }
}

}  // namespace rankfold::python

#include "rankfold/cli/site_settings.h"

#include <dlfcn.h>
#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

namespace rankfold {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSiteFile = "openmpi-mca-params.conf";

std::string trimmed(std::string_view text) {
  constexpr std::string_view kAround = " \t\r\"'";
  const std::size_t first = text.find_first_not_of(kAround);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kAround) + 1 - first));
}

std::vector<std::string> items_of(std::string list) {
  std::ranges::replace(list, ':', ',');
  std::istringstream stream(list);
  std::vector<std::string> items;
  for (std::string item; std::getline(stream, item, ',');) items.push_back(trimmed(item));
  return items;
}

std::optional<fs::path> folder_with_site_file(const fs::path& pattern) {
  glob_t found{};
  std::optional<fs::path> folder;
  if (glob((pattern / kSiteFile).c_str(), 0, nullptr, &found) == 0 && found.gl_pathc == 1)
    folder = fs::path(found.gl_pathv[0]).parent_path();
  globfree(&found);
  return folder;
}

// Every installation has the site's file. It is in etc/ under the installation's prefix, or where a
// distribution keeps it, such as /etc/openmpi or /etc/openmpi-x86_64.
std::optional<fs::path> site_folder() {
  if (const char* const folder = std::getenv("OPAL_SYSCONFDIR")) return folder;
  if (const char* const prefix = std::getenv("OPAL_PREFIX"))
    return folder_with_site_file(fs::path(prefix) / "etc");
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &library) == 0) return std::nullopt;
  std::error_code ignored;
  const fs::path file = fs::canonical(library.dli_fname, ignored);
  for (fs::path folder = file; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (auto found = folder_with_site_file(folder / "etc")) return found;
  }
  if (file.native().starts_with("/usr/lib")) return folder_with_site_file("/etc/openmpi*");
  return std::nullopt;
}

}  // namespace

std::optional<SiteSettings> SiteSettings::read() {
  const std::optional<fs::path> folder = site_folder();
  if (!folder) return std::nullopt;
  SiteSettings settings;
  settings.read_file(*folder / "openmpi-mca-params-override.conf");
  std::vector<std::string> files = items_of(settings.value("mca_base_param_files"));
  if (files.empty()) files = items_of(settings.value("mca_param_files"));
  if (files.empty()) {
    if (const char* const home = std::getenv("HOME"))
      files.push_back(fs::path(home) / ".openmpi/mca-params.conf");
    files.push_back(*folder / kSiteFile);
  }
  for (const std::string& file : files) settings.read_file(file);
  // These name the files of `mpirun --tune` and `-am`, which Open MPI looks for along a path of its own.
  if (!settings.value("mca_base_envar_file_prefix").empty() ||
      !settings.value("mca_base_param_file_prefix").empty())
    return std::nullopt;
  return settings;
}

// An earlier file overrules a later one, and a later line an earlier one.
void SiteSettings::read_file(const std::string& path) {
  std::map<std::string, std::string> found;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    line.resize(std::min(line.size(), line.find('#')));
    std::istringstream words(line);
    std::string option;
    std::string name;
    std::string value;
    if (words >> option >> name >> value && (option == "--mca" || option == "-mca")) {
      found[name] = trimmed(value);
    } else if (const std::size_t equals = line.find('='); equals != std::string::npos) {
      found[trimmed(line.substr(0, equals))] = trimmed(line.substr(equals + 1));
    }
  }
  in_files_.merge(found);
}

std::string SiteSettings::value(const std::string& name) const {
  if (const char* const variable = std::getenv(("OMPI_MCA_" + name).c_str())) return variable;
  const auto found = in_files_.find(name);
  return found != in_files_.end() ? found->second : "";
}

// A list names the components to use, or after a ^ those to leave out.
bool SiteSettings::leaves_open(const std::string& framework,
                               std::initializer_list<std::string_view> components) const {
  const std::string list = value(framework);
  if (list.empty()) return true;
  if (list.front() != '^') return false;
  const std::vector<std::string> left_out = items_of(list.substr(1));
  return std::ranges::find_first_of(left_out, components) == left_out.end();
}

}  // namespace rankfold

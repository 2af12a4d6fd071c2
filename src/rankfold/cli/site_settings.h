// The settings that a site or a user has given Open MPI, read before it starts.
//
// The environment overrules Open MPI's files, so a setting may be put there only once the files are known
// not to object. MPI's own way to ask loads every component, which takes longer than the start that it saves.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace rankfold {

class SiteSettings {
 public:
  // Nothing if there may be files that it cannot find.
  static std::optional<SiteSettings> read();

  // Empty if it is not set.
  std::string value(const std::string& name) const;
  // Whether Open MPI is left to choose the framework's components, with all of `components` to choose from.
  bool leaves_open(const std::string& framework, std::initializer_list<std::string_view> components) const;

 private:
  void read_file(const std::string& path);

  std::map<std::string, std::string> in_files_;
};

}  // namespace rankfold

#include "binding/arrow/file_stamp.h"

#include <fmt/core.h>

#include <filesystem>

#include "rankfold/base/hash.h"
#include "rankfold/io/input/file_status.h"
#include "rankfold/io/input/survey.h"

namespace rankfold::python {

std::uint64_t stamp_of_files(const std::vector<std::string>& names) {
  namespace fs = std::filesystem;
  StatusReader reader;
  std::uint64_t stamp = 0;
  const auto add = [&](const std::string& path) {
    if (const auto status = reader.read(path); status && S_ISREG(status->st_mode))
      stamp +=
          hash_bytes(fmt::format("{} {} {} {}", path, status->st_ino, status->st_size, modified(*status)));
  };
  for (const std::string& name : names) {
    std::error_code error;
    for (const std::string& path : fs::exists(name, error) ? std::vector{name} : glob_matches(name)) {
      add(path);
      for (fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink,
                                                  error);
           !error && entry != fs::end(entry); entry.increment(error))
        add(entry->path());
    }
  }
  return stamp;
}

}  // namespace rankfold::python

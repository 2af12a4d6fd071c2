// The status of files as it is now, not as this host has cached it.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace rankfold {

using FileStatus = struct stat;

// An NFS client answers stat() from its cache for up to a minute, but asks the server when a file is opened.
// A file that another host has just replaced would then seem to change between the two.
class StatusReader {
 public:
  // Follows links. On failure, errno has the cause. Only the type, size, identity and times are set.
  std::optional<FileStatus> read(const std::string& path);

 private:
  std::optional<std::string> refreshed_folder_;
};

// In nanoseconds.
inline std::int64_t modified(const FileStatus& status) {
  return (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec;
}

inline bool is_same_file(const FileStatus& a, const FileStatus& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

}  // namespace rankfold

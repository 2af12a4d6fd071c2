#include "rankfold/io/input/file_status.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

namespace rankfold {
namespace {

// This revalidates as an open does, but needs no permission, never waits for a pipe, and costs no more than
// stat() where caches are coherent.
std::optional<FileStatus> ask_server(const std::string& path) {
  FileStatus status{};
  struct statx fresh{};
  if (statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &fresh) != 0) {
    // Old kernels and some containers lack statx.
    return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
  }
  status.st_mode = fresh.stx_mode;
  status.st_size = static_cast<off_t>(fresh.stx_size);
  status.st_dev = makedev(fresh.stx_dev_major, fresh.stx_dev_minor);
  status.st_ino = fresh.stx_ino;
  status.st_mtim = {fresh.stx_mtime.tv_sec, fresh.stx_mtime.tv_nsec};
  status.st_ctim = {fresh.stx_ctime.tv_sec, fresh.stx_ctime.tv_nsec};
  return status;
}

}  // namespace

std::optional<FileStatus> StatusReader::read(const std::string& path) {
  // A client remembers which file a name leads to, or that it leads to none, until it sees the folder change.
  if (const std::string folder = path.substr(0, path.rfind('/') + 1); folder != refreshed_folder_) {
    ask_server(folder.empty() ? "." : folder);
    refreshed_folder_ = folder;
  }
  return ask_server(path);
}

}  // namespace rankfold

#include "rankfold/io/output/pending_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "rankfold/io/output/lustre.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

// Writing through a link replaces the file that it points to, as a shell's > does.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

}  // namespace

PendingFile::PendingFile(World& world, const std::string& path)
    : world_(world),
      name_(path),
      target_(world.is_root() ? follow_links(path) : ""),
      hidden_(world, target_) {
  if (world.is_root()) create();
  world.sync();
  if (!world.is_root()) open_hidden();
  world.sync();
}

void PendingFile::create() {
  check_replaceable(target_, name_);
  const int exclusive = create_with_lustre_layout(hidden_path(), target_) ? 0 : O_EXCL;
  file_ = File(open(hidden_path().c_str(), O_RDWR | O_CREAT | exclusive | O_CLOEXEC, 0666), name_);
  if (!file_.is_open())
    throw_system_error(name_, "create the file", "Check that its folder exists and may be written to.");
  struct stat older{};
  if (stat(target_.c_str(), &older) == 0)
    fchmod(file_.descriptor(), (older.st_mode & 0777) | S_IRUSR | S_IWUSR);
}

void PendingFile::open_hidden() {
  file_ = File(open(hidden_path().c_str(), O_RDWR | O_CLOEXEC), name_);
  if (!file_.is_open())
    throw_system_error(name_, "write from every rank", "Put it in a folder that all hosts share.");
}

void PendingFile::reopen() {
  file_.sync();
  discard();
  open_hidden();
}

void PendingFile::discard() {
  file_ = File();
  world_.sync();
}

void PendingFile::commit() {
  file_.sync();
  world_.sync();
  if (world_.is_root()) {
    if (std::rename(hidden_path().c_str(), target_.c_str()) != 0) {
      throw_system_error(name_, "put the result in place", "Check that no other job writes the same file.");
    }
    sync_folder(folder_of(target_));
  }
  world_.sync();
}

void check_replaceable(const fs::path& path, const std::string& name) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw Error(name + ": this is a folder. Name a file for the output.");
  if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0)
    throw_system_error(name, "replace the file", "Change its permissions, or write elsewhere.");
}

bool is_direct_output(World& world, const std::string& path) {
  if (path.empty() || path == "-" || is_descriptor_path(path)) return true;
  std::error_code ignored;
  return world.any(world.is_root() && fs::is_other(path, ignored));
}

}  // namespace rankfold

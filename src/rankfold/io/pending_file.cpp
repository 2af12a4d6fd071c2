#include "rankfold/io/pending_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>

#include "rankfold/base/hash.h"
#include "rankfold/comm/traffic.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

// Signals come to the process, so this cannot belong to a job.
std::array<std::atomic<const char*>, 16> hidden_paths;

void replace_hidden_path(const char* from, const char* to) {
  for (std::atomic<const char*>& path : hidden_paths) {
    if (const char* expected = from; path.compare_exchange_strong(expected, to)) return;
  }
}

// Tells this process's files from those of earlier runs.
std::string run_mark() {
  return fmt::format(
      "{:08x}-", static_cast<std::uint32_t>(hash_bytes(host_name(), static_cast<std::uint64_t>(getpid()))));
}

// Writing through a link replaces the file that it points to, as a shell's > does.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

void PendingFile::remove_all() {
  for (const std::atomic<const char*>& path : hidden_paths) {
    if (const char* const name = path.load()) unlink(name);
  }
}

void PendingFile::Hidden::own() {
  if (!std::exchange(owned, true)) replace_hidden_path(nullptr, path.c_str());
}

PendingFile::Hidden::~Hidden() {
  if (!owned) return;
  unlink(path.c_str());
  replace_hidden_path(path.c_str(), nullptr);
}

PendingFile::PendingFile(World& world, const std::string& path) : world_(world), name_(path) {
  if (world.is_root()) create();
  std::string hidden_path = hidden_.path;
  world.broadcast(hidden_path);
  if (!world.is_root()) {
    // Any rank may be the one that outlives the others.
    hidden_.path = hidden_path;
    hidden_.own();
    file_ = File(open(hidden_.path.c_str(), O_RDWR | O_CLOEXEC), path);
    if (!file_.is_open()) {
      throw_system_error(path, "write from every rank", "Put it in a folder that all hosts share.");
    }
  }
  world.sync();
}

void PendingFile::create() {
  const fs::path target = follow_links(name_);
  target_ = target;
  std::error_code ignored;
  if (fs::is_directory(target, ignored))
    throw Error(name_ + ": this is a folder. Name a file for the output.");
  if (fs::exists(target, ignored) && access(target_.c_str(), W_OK) != 0) {
    throw_system_error(name_, "replace the file", "Change its permissions, or write elsewhere.");
  }
  const std::string prefix = fmt::format(".rankfold-{:016x}-", hash_bytes(target.filename().native()));
  const std::string own_prefix = prefix + run_mark();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(target), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && !name.starts_with(own_prefix)) unlink(entry.path().c_str());
  }
  // No name is used twice: a slow rank may yet remove it, and an NFS client remembers what it led to.
  for (static std::uint64_t attempt = 0; !file_.is_open();) {
    hidden_.path = folder_of(target) / fmt::format("{}{}", own_prefix, attempt++);
    file_ = File(open(hidden_.path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666), name_);
    if (!file_.is_open() && errno != EEXIST) {
      throw_system_error(name_, "create the file", "Check that its folder exists and may be written to.");
    }
  }
  hidden_.own();
  struct stat older{};
  if (stat(target_.c_str(), &older) == 0)
    fchmod(file_.descriptor(), (older.st_mode & 0777) | S_IRUSR | S_IWUSR);
}

void PendingFile::commit() {
  file_.sync();
  world_.sync();
  if (world_.is_root()) {
    if (std::rename(hidden_.path.c_str(), target_.c_str()) != 0) {
      throw_system_error(name_, "put the result in place", "Check that no other job writes the same file.");
    }
    // Makes the new name durable. Not every file system can sync a folder.
    const File folder(open(folder_of(target_).c_str(), O_RDONLY | O_CLOEXEC), name_);
    fsync(folder.descriptor());
  }
  world_.sync();
}

bool is_direct_output(World& world, const std::string& path) {
  if (path.empty() || path == "-" || is_descriptor_path(path)) return true;
  std::error_code ignored;
  return world.any(world.is_root() && fs::is_other(path, ignored));
}

}  // namespace rankfold

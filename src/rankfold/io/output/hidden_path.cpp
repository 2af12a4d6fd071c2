#include "rankfold/io/output/hidden_path.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>

#include "rankfold/base/file.h"
#include "rankfold/base/hash.h"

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

// With system calls alone, for the sake of signal handlers.
void remove_file_or_folder(const char* path) {
  if (unlink(path) == 0) return;
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (const char* at = entries.data(); at < entries.data() + size;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(at);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(path);
}

std::string new_path_beside(const fs::path& target) {
  static const std::uint32_t kThisProcess = std::random_device()();
  static std::atomic<std::uint64_t> names_used;
  const std::string prefix = fmt::format(".rankfold-{:016x}-", hash_bytes(target.filename().native()));
  const std::string own_prefix = fmt::format("{}{:08x}-", prefix, kThisProcess);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(target), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && !name.starts_with(own_prefix))
      remove_file_or_folder(entry.path().c_str());
  }
  return folder_of(target) / fmt::format("{}{}", own_prefix, names_used++);
}

}  // namespace

HiddenPath::HiddenPath(World& world, const fs::path& target) {
  if (world.is_root()) path_ = new_path_beside(target);
  world.broadcast(path_);
  replace_hidden_path(nullptr, path_.c_str());
}

void HiddenPath::remove() const { remove_file_or_folder(path_.c_str()); }

HiddenPath::~HiddenPath() {
  remove();
  replace_hidden_path(path_.c_str(), nullptr);
}

void HiddenPath::remove_all() {
  for (const std::atomic<const char*>& path : hidden_paths) {
    if (const char* const name = path.load()) remove_file_or_folder(name);
  }
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

void sync_folder(const fs::path& folder) {
  fsync(File(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder).descriptor());
}

}  // namespace rankfold

#include "rankfold/runtime/resources.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <limits>
#include <set>

#include "rankfold/base/bytes.h"
#include "rankfold/base/units.h"
#include "rankfold/comm/traffic.h"
#include "rankfold/runtime/storage.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

// 0 if the variable is not a number.
std::uint64_t number_from_environment(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

// A line such as "MemAvailable:  1024 kB".
std::uint64_t kibibytes_from(const char* path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name)) return std::strtoull(line.c_str() + name.size(), nullptr, 10) * kKiB;
  }
  return kUnlimited;
}

std::uint64_t slurm_limit() {
  const std::uint64_t per_node = number_from_environment("SLURM_MEM_PER_NODE");
  const std::uint64_t from_cpus =
      number_from_environment("SLURM_MEM_PER_CPU") * number_from_environment("SLURM_CPUS_ON_NODE");
  const std::uint64_t mebibytes = per_node != 0 ? per_node : from_cpus;
  return mebibytes != 0 ? mebibytes * kMiB : kUnlimited;
}

// A limit may be set at any level above the process, in either version of control groups.
std::uint64_t cgroup_limit() {
  std::uint64_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    for (std::string path = line.substr(line.find('/')) + '/'; !path.empty();) {
      path.resize(path.rfind('/'));
      std::ifstream file(unified ? "/sys/fs/cgroup" + path + "/memory.max"
                                 : "/sys/fs/cgroup/memory" + path + "/memory.limit_in_bytes");
      if (std::uint64_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

// Address space, unlike resident memory, includes what the libraries merely reserve.
std::uint64_t address_space_left() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return (limit.rlim_cur -
          std::min<std::uint64_t>(limit.rlim_cur, kibibytes_from("/proc/self/status", "VmSize:"))) /
         2;
}

// The rest is left to the file cache, which the same limits count.
std::uint64_t share_of_node(std::uint64_t ranks) {
  const std::uint64_t node =
      std::min({kibibytes_from("/proc/meminfo", "MemAvailable:"), slurm_limit(), cgroup_limit()});
  const std::uint64_t share = std::min(node / ranks / 4 * 3, address_space_left());
  return share - std::min(share, kBeyondBudget);
}

// The bytes in use on the file system of `folder`, if it is held in memory.
std::optional<std::uint64_t> memory_used_by(const std::string& folder) {
  const Storage storage = storage_of(folder);
  return storage.kind == Storage::Kind::kMemory ? std::optional(storage.used_bytes) : std::nullopt;
}

std::string folder_from_environment(const char* name, const char* otherwise) {
  const char* const folder = std::getenv(name);
  return folder != nullptr && *folder != '\0' ? folder : otherwise;
}

std::optional<std::string> first_writable(Storage::Kind kind, std::initializer_list<std::string> folders) {
  for (const std::string& folder : folders) {
    if (access(folder.c_str(), W_OK) == 0 && storage_of(folder).kind == kind) return folder;
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t agree_on_budget(World& world, std::uint64_t requested, const std::string& scratch) {
  if (requested == 0)
    requested = std::max(share_of_node(ranks_on_host(world)) / (memory_used_by(scratch) ? 2 : 1), 8 * kMiB);
  return world.min(requested);
}

std::string temporary_folder() { return folder_from_environment("TMPDIR", "/tmp"); }

std::string choose_scratch(const std::string& requested) {
  using enum Storage::Kind;
  if (!requested.empty()) return requested;
  std::string usual = temporary_folder();
  if (storage_of(usual).kind == kDisk) return usual;
  const std::string site = folder_from_environment("SCRATCH", "");
  if (const auto folder = first_writable(kDisk, {"/tmp", "/var/tmp", site})) return *folder;
  if (const auto folder = first_writable(kShared, {usual, site, "/tmp", "/var/tmp", "."})) return *folder;
  return first_writable(kOverlay, {usual, "/tmp", "/var/tmp"}).value_or(usual);
}

std::string describe_spills(World& world, const PagePool& pool, const std::string& scratch) {
  std::string own;
  if (pool.spilled_bytes() > 0) {
    own = scratch == "." ? "the working folder" : scratch;
    const Storage storage = storage_of(scratch);
    if (storage.kind == Storage::Kind::kShared) own += fmt::format(" (shared, {})", storage.name);
    if (storage.kind == Storage::Kind::kMemory) own += " (in memory)";
  }
  const std::vector<std::string> all = world.gather(own);
  std::set<std::string> places(all.begin(), all.end());
  places.erase("");
  if (places.empty()) return "";
  return *places.begin() +
         (places.size() > 1 ? " and " + format_count(places.size() - 1, "more folder") : "");
}

ScratchGuard::ScratchGuard(World& world, const PagePool& pool, std::string folder)
    : pool_(pool), folder_(std::move(folder)), ranks_(ranks_on_host(world)) {
  const std::optional<std::uint64_t> used = memory_used_by(folder_);
  if (!used) return;
  used_at_start_ = *used;
  const std::uint64_t share = share_of_node(ranks_);
  allowance_ = share - std::min<std::uint64_t>(share, pool.memory().limit());
}

// Spills that have been read are freed, and others may write to the same file system, so both must be over.
void ScratchGuard::check() const {
  if (!allowance_ || pool_.spilled_bytes() <= *allowance_) return;
  if (memory_used_by(folder_).value_or(0) <= used_at_start_ + (ranks_ * *allowance_)) return;
  throw Error(
      fmt::format("scratch folder {}: it is held in memory (tmpfs), and the spills outgrow the {} a rank "
                  "that is left for them. Pass --scratch a folder on a disk, or ask for more memory.",
                  folder_, format_bytes(*allowance_)));
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::uint64_t peak_resident_bytes() { return kibibytes_from("/proc/self/status", "VmHWM:"); }

}  // namespace rankfold

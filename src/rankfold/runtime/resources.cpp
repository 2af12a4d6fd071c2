#include "rankfold/runtime/resources.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "rankfold/base/bytes.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();
// What a rank uses beside its budget: MPI, the libraries, and buffers of fixed size.
constexpr std::uint64_t kOverhead = 64 * kMiB;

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

std::uint64_t ranks_on_node(World& world) {
  MPI_Comm node = MPI_COMM_NULL;
  int size = 1;
  world.sync();
  MPI_Comm_split_type(world.communicator(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &size);
  MPI_Comm_free(&node);
  return static_cast<std::uint64_t>(size);
}

}  // namespace

std::uint64_t agree_on_budget(World& world, std::uint64_t requested) {
  if (world.any(requested == 0)) {
    const std::uint64_t ranks = ranks_on_node(world);
    const std::uint64_t node =
        std::min({kibibytes_from("/proc/meminfo", "MemAvailable:"), slurm_limit(), cgroup_limit()});
    // The rest is left to the file cache, which the same limits count.
    const std::uint64_t share = std::min(node / ranks / 4 * 3, address_space_left());
    if (requested == 0) requested = std::max(share - std::min(share, kOverhead), 8 * kMiB);
  }
  return world.min(requested);
}

std::string choose_scratch(const std::string& requested) {
  if (!requested.empty()) return requested;
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::uint64_t peak_resident_bytes() { return kibibytes_from("/proc/self/status", "VmHWM:"); }

}  // namespace rankfold

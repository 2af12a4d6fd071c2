#include "rankfold/runtime/storage.h"

#include <sys/vfs.h>

#include <algorithm>
#include <array>

namespace rankfold {
namespace {

using enum Storage::Kind;

struct FileSystem {
  std::uint32_t magic;  // What statfs() calls its type. Most of these are not in the kernel's headers.
  Storage::Kind kind;
  std::string_view name;
};

constexpr auto kFileSystems = std::to_array<FileSystem>({
    {0x01021994, kMemory, "tmpfs"},
    {0x858458F6, kMemory, "ramfs"},
    {0x794C7630, kOverlay, "overlay"},
    {0x00006969, kShared, "NFS"},
    {0x0BD00BD0, kShared, "Lustre"},
    {0x47504653, kShared, "GPFS"},
    {0x19830326, kShared, "BeeGFS"},
    {0x00C36400, kShared, "CephFS"},
    {0xAAD7AAEA, kShared, "PanFS"},
    {0x20030528, kShared, "OrangeFS"},
    {0xBEEFDEAD, kShared, "StorNext"},
    {0x01161970, kShared, "GFS2"},
    {0x7461636F, kShared, "OCFS2"},
    {0x5346414F, kShared, "AFS"},
    {0x6B414653, kShared, "AFS"},
    {0xFF534D42, kShared, "SMB"},
    {0xFE534D42, kShared, "SMB"},
});

}  // namespace

Storage storage_of(const std::string& folder) {
  struct statfs system{};
  if (statfs(folder.c_str(), &system) != 0) return {};
  const std::uint64_t used = (system.f_blocks - system.f_bfree) * static_cast<std::uint64_t>(system.f_bsize);
  const auto* const known =
      std::ranges::find(kFileSystems, static_cast<std::uint32_t>(system.f_type), &FileSystem::magic);
  return known == kFileSystems.end() ? Storage{kDisk, "", used} : Storage{known->kind, known->name, used};
}

}  // namespace rankfold

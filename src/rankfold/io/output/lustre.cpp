// Lustre gives and takes layouts as an extended attribute, in the forms that its lustre_user.h defines.
#include "rankfold/io/output/lustre.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/io/output/hidden_path.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAttribute = "lustre.lov";
constexpr std::uint32_t kPlainMagic = 0x0BD10BD0;
constexpr std::uint32_t kCompositeMagic = 0x0BD60BD0;
constexpr std::uint16_t kAllTargets = 0xFFFF;

struct PlainLayout {
  std::uint32_t magic = kPlainMagic;
  std::uint32_t pattern = 1;  // RAID 0.
  std::array<std::uint64_t, 2> object{};
  std::uint32_t stripe_size = kMiB;
  std::uint16_t stripe_count = 1;
  std::uint16_t first_target = 0xFFFF;  // Any.
};

struct Component {
  std::uint64_t id_and_flags = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint32_t layout_offset = 0;
  std::uint32_t layout_size = sizeof(PlainLayout);
  std::array<std::uint64_t, 2> unused{};
};

// A component gets its targets only when the file grows into it, so a small file costs no more than before.
struct Tier {
  std::uint64_t end;
  std::uint16_t targets;
};
constexpr std::array kTiers{Tier{256 * kMiB, 1}, Tier{16 * kGiB, 8}, Tier{~std::uint64_t{0}, kAllTargets}};

struct CompositeLayout {
  std::uint32_t magic = kCompositeMagic;
  std::uint32_t size = sizeof(CompositeLayout);
  std::uint32_t generation = 0;
  std::uint16_t flags = 0;
  std::uint16_t count = kTiers.size();
  std::array<std::uint64_t, 2> unused{};
  std::array<Component, kTiers.size()> components;
  std::array<PlainLayout, kTiers.size()> layouts;
};
static_assert(sizeof(PlainLayout) == 32 && sizeof(Component) == 48 &&
              offsetof(CompositeLayout, components) == 32);

std::string progressive_layout() {
  CompositeLayout layout;
  for (std::size_t i = 0; i < kTiers.size(); ++i) {
    layout.components[i] = {.begin = i > 0 ? kTiers[i - 1].end : 0,
                            .end = kTiers[i].end,
                            .layout_offset = static_cast<std::uint32_t>(offsetof(CompositeLayout, layouts) +
                                                                        (i * sizeof(PlainLayout)))};
    layout.layouts[i].stripe_count = kTiers[i].targets;
  }
  return std::string(bytes_of_one(layout));
}

// Empty if there is none. Nothing if the path is not there, or not on Lustre.
std::optional<std::string> layout_of(const fs::path& path) {
  std::string layout(64 * kKiB, '\0');
  const ssize_t size = getxattr(path.c_str(), kAttribute, layout.data(), layout.size());
  if (size < 0) return errno == ENODATA ? std::optional<std::string>("") : std::nullopt;
  return layout.substr(0, static_cast<std::size_t>(size));
}

// A folder without a layout of its own gives that of the file system's root.
bool has_site_default_of_one_target(const fs::path& folder, const std::string& layout) {
  if (layout.empty()) return true;
  if (layout.size() < sizeof(PlainLayout)) return false;
  std::error_code ignored;
  fs::path root = fs::canonical(folder, ignored);
  while (root.has_relative_path() && layout_of(root.parent_path())) root = root.parent_path();
  const auto own = load<PlainLayout>(layout.data());
  return own.magic == kPlainMagic && own.stripe_count <= 1 && layout_of(root) == layout;
}

}  // namespace

// Opening a file fixes its layout, so it is made with mknod. If the layout is refused, the default stands.
bool create_with_lustre_layout(const fs::path& path, const fs::path& target) {
  const std::optional<std::string> of_folder = layout_of(folder_of(target));
  if (!of_folder) return false;
  std::string layout = layout_of(target).value_or("");
  if (layout.empty() && has_site_default_of_one_target(folder_of(target), *of_folder))
    layout = progressive_layout();
  if (layout.empty() || mknod(path.c_str(), S_IFREG | 0666, 0) != 0) return false;
  setxattr(path.c_str(), kAttribute, layout.data(), layout.size(), 0);
  return true;
}

}  // namespace rankfold

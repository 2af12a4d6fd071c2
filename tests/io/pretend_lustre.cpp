// A preloaded library under which $LUSTRE_ROOT has Lustre's layout attribute, kept as user.lov.
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace {

constexpr std::string_view kLustre = "lustre.lov";
constexpr const char* kKept = "user.lov";

// Lustre takes a layout only for a file that has not been opened for writing.
std::string unopened;

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int mknod(const char* path, mode_t mode, dev_t device) noexcept {
  unopened = path;
  return original<decltype(mknod)>("mknod")(path, mode, device);
}

extern "C" int setxattr(const char* path, const char* name, const void* value, size_t size,
                        int flags) noexcept {
  if (name == kLustre && path != unopened) return 0;
  return original<decltype(setxattr)>("setxattr")(path, name == kLustre ? kKept : name, value, size, flags);
}

extern "C" ssize_t getxattr(const char* path, const char* name, void* value, size_t size) noexcept {
  auto* const get = original<decltype(getxattr)>("getxattr");
  const char* const root = std::getenv("LUSTRE_ROOT");
  if (name != kLustre ||
      !std::filesystem::weakly_canonical(std::filesystem::absolute(path)).native().starts_with(root))
    return get(path, name, value, size);
  const bool is_folder = std::filesystem::is_directory(path);
  const ssize_t own = get(path, kKept, value, size);
  return own < 0 && errno == ENODATA && is_folder ? get(root, kKept, value, size) : own;
}

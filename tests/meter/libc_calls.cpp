// Counts calls on files by standing in for the functions of libc and libbz2, and gives the pretend host's
// name.

// These would make libc's headers define or rename the functions below.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <bzlib.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "counts.h"

// The function of this name that the meter hides.
#define REAL(name)                                                                          \
  ([] {                                                                                     \
    static const auto kReal = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return kReal;                                                                           \
  }())

using meter::counts;

namespace {

constexpr off64_t kAtPosition = -1;

meter::FileCounts* file_of(int descriptor) {
  if (counts == nullptr) return nullptr;
  const auto found = counts->open_files.find(descriptor);
  return found != counts->open_files.end() ? found->second : nullptr;
}

int count_open(int descriptor) {
  if (counts == nullptr || descriptor < 0) return descriptor;
  std::error_code ignored;
  meter::FileCounts& file =
      counts->files[std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored)];
  ++file.opens;
  counts->open_files[descriptor] = &file;
  return descriptor;
}

ssize_t count_read(int descriptor, ssize_t size) {
  meter::FileCounts* const file = file_of(descriptor);
  if (file != nullptr && size > 0) file->bytes_read += static_cast<std::uint64_t>(size);
  return size;
}

ssize_t count_write(int descriptor, off64_t start, ssize_t size) {
  meter::FileCounts* const file = file_of(descriptor);
  if (file == nullptr || size <= 0) return size;
  if (start == kAtPosition) start = lseek64(descriptor, 0, SEEK_CUR) - size;
  // A pipe has no position.
  if (start >= 0) file->writes.emplace_back(start, start + size);
  return size;
}

int count_stat(int result) {
  if (counts != nullptr) ++counts->stats;
  return result;
}

// As count_open() would name it. Looking for it is not the rank's doing, and so is not counted.
std::string full_path(const char* path) {
  meter::Counts* const paused = std::exchange(counts, nullptr);
  std::error_code ignored;
  std::string full = std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  counts = paused;
  return full;
}

bool has_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
extern "C" {

// libc has each of these under two names, one of which ends in 64.
#define FILE_CALLS(bits)                                                                                    \
  int open##bits(const char* path, int flags, ...) {                                                        \
    va_list rest;                                                                                           \
    va_start(rest, flags);                                                                                  \
    const mode_t mode = has_mode(flags) ? va_arg(rest, mode_t) : 0;                                         \
    va_end(rest);                                                                                           \
    return count_open(REAL(open##bits)(path, flags, mode));                                                 \
  }                                                                                                         \
  int mkostemp##bits(char* pattern, int flags) { return count_open(REAL(mkostemp##bits)(pattern, flags)); } \
  ssize_t pread##bits(int file, void* data, size_t size, off##bits##_t start) {                             \
    return count_read(file, REAL(pread##bits)(file, data, size, start));                                    \
  }                                                                                                         \
  ssize_t preadv##bits(int file, const iovec* parts, int count, off##bits##_t start) {                      \
    return count_read(file, REAL(preadv##bits)(file, parts, count, start));                                 \
  }                                                                                                         \
  ssize_t pwrite##bits(int file, const void* data, size_t size, off##bits##_t start) {                      \
    return count_write(file, start, REAL(pwrite##bits)(file, data, size, start));                           \
  }                                                                                                         \
  ssize_t pwritev##bits(int file, const iovec* parts, int count, off##bits##_t start) {                     \
    return count_write(file, start, REAL(pwritev##bits)(file, parts, count, start));                        \
  }                                                                                                         \
  int stat##bits(const char* path, struct stat##bits* status) noexcept {                                    \
    return count_stat(REAL(stat##bits)(path, status));                                                      \
  }                                                                                                         \
  int lstat##bits(const char* path, struct stat##bits* status) noexcept {                                   \
    return count_stat(REAL(lstat##bits)(path, status));                                                     \
  }                                                                                                         \
  int fstatat##bits(int folder, const char* path, struct stat##bits* status, int flags) noexcept {          \
    return count_stat(REAL(fstatat##bits)(folder, path, status, flags));                                    \
  }

FILE_CALLS()
FILE_CALLS(64)

int statx(int folder, const char* path, int flags, unsigned mask, struct statx* status) noexcept {
  return count_stat(REAL(statx)(folder, path, flags, mask, status));
}

ssize_t read(int file, void* data, size_t size) { return count_read(file, REAL(read)(file, data, size)); }

ssize_t write(int file, const void* data, size_t size) {
  return count_write(file, kAtPosition, REAL(write)(file, data, size));
}

ssize_t writev(int file, const iovec* parts, int count) {
  return count_write(file, kAtPosition, REAL(writev)(file, parts, count));
}

int dup(int file) noexcept {
  const int copy = REAL(dup)(file);
  if (copy >= 0 && counts != nullptr) counts->open_files[copy] = file_of(file);
  return copy;
}

int close(int file) {
  if (counts != nullptr) counts->open_files.erase(file);
  return REAL(close)(file);
}

int rename(const char* from, const char* to) noexcept {
  const int result = REAL(rename)(from, to);
  if (result == 0 && counts != nullptr) counts->renames.emplace_back(full_path(from), full_path(to));
  return result;
}

int BZ2_bzDecompress(bz_stream* stream) {
  const unsigned room = stream->avail_out;
  const int result = REAL(BZ2_bzDecompress)(stream);
  if (counts != nullptr) counts->bytes_from_bzip2 += room - stream->avail_out;
  return result;
}

int gethostname(char* name, size_t size) noexcept {
  if (*meter::pretend_host == '\0') return REAL(gethostname)(name, size);
  std::snprintf(name, size, "%s", meter::pretend_host);
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)

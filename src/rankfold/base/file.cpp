#include "rankfold/base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

// Whether a failed call is worth repeating. A pipe that a launcher left non-blocking is waited for.
bool can_retry(int descriptor, short event) {  // NOLINT(google-runtime-int): poll's own type
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waiting{descriptor, event, 0};
  poll(&waiting, 1, -1);
  return true;
}

template <class Read>
std::size_t read_fully(const File& file, std::size_t size, Read read_from) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = read_from(done);
    if (count == 0) break;
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (!can_retry(file.descriptor(), POLLIN)) {
      throw_system_error(file.name(), "read", "Check the file and its disk.");
    }
  }
  return done;
}

}  // namespace

bool is_descriptor_path(std::string_view path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

bool is_same_path(const std::string& a, const std::string& b) {
  const auto full = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  return !a.empty() && !b.empty() && full(a) == full(b);
}

bool has_ending(std::string_view path, std::string_view ending) {
  return path.size() >= ending.size() &&
         strncasecmp(path.substr(path.size() - ending.size()).data(), ending.data(), ending.size()) == 0;
}

File::File(const std::string& path, int flags) : File(open(path.c_str(), flags | O_CLOEXEC, 0666), path) {
  if (!is_open()) throw_system_error(path, "open", "Check the path and its permissions.");
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  std::swap(write_remedy_, other.write_remedy_);
  return *this;
}

File::~File() {
  if (is_open()) close(descriptor_);
}

File File::scratch(const std::string& folder) {
  constexpr const char* kRemedy = "Pass --scratch a folder with room, or a larger --memory.";
  std::string path = folder + "/rankfold-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_system_error(folder, "create a scratch file", kRemedy);
  unlink(path.c_str());
  File file(descriptor, "scratch folder " + folder);
  file.write_remedy_ = kRemedy;
  return file;
}

std::size_t File::read(char* to, std::size_t size) const {
  return read_fully(*this, size,
                    [&](std::size_t done) { return ::read(descriptor_, to + done, size - done); });
}

std::size_t File::read_at(char* to, std::size_t size, std::uint64_t offset) const {
  return read_fully(*this, size, [&](std::size_t done) {
    return pread(descriptor_, to + done, size - done, static_cast<off_t>(offset + done));
  });
}

void File::read_exactly(char* to, std::size_t size, std::uint64_t offset) const {
  if (read_at(to, size, offset) != size) {
    throw Error(name_ + ": the file became shorter while it was being read. Run again once it is at rest.");
  }
}

void File::read_ahead(std::uint64_t offset, std::uint64_t size) const {
  posix_fadvise(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size), POSIX_FADV_WILLNEED);
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (!can_retry(descriptor_, POLLOUT)) {
      fail_to_write();
    }
  }
}

void File::write_at(std::span<const std::string_view> pieces, std::uint64_t offset) const {
  std::vector<iovec> vectors;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span<iovec> rest(vectors); !rest.empty();) {
    const auto batch = static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX));
    const ssize_t count = pwritev(descriptor_, rest.data(), batch, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_write();
    auto written = static_cast<std::size_t>(count);
    offset += written;
    for (; !rest.empty() && written >= rest.front().iov_len; rest = rest.subspan(1))
      written -= rest.front().iov_len;
    if (written > 0)
      rest.front() = {static_cast<char*>(rest.front().iov_base) + written, rest.front().iov_len - written};
  }
}

void File::write_behind(std::uint64_t offset, std::uint64_t size) const {
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size), SYNC_FILE_RANGE_WRITE);
}

void File::uncache(std::uint64_t offset, std::uint64_t size) const {
  posix_fadvise(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size), POSIX_FADV_DONTNEED);
}

void File::sync() const {
  if (fsync(descriptor_) != 0) fail_to_write();
}

void File::fail_to_write() const { throw_system_error(name_, "write", write_remedy_); }

}  // namespace rankfold

#include "rankfold/runtime/checkpoint/fingerprint.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/file.h"
#include "rankfold/base/hash.h"
#include "rankfold/io/input/file_status.h"

namespace rankfold {
namespace {

constexpr std::size_t kPiece = 256 * kKiB;
constexpr std::uint64_t kTurn = 64 * kPiece;  // What one rank reads in a row.

}  // namespace

InputFingerprint::InputFingerprint(World& world, Memory& memory, std::vector<std::string> files)
    : world_(world), memory_(memory), files_(std::move(files)), sizes_(files_.size()), lease_(memory) {
  std::size_t held = 0;
  for (const std::string& path : files_) held += sizeof(std::string) + path.size() + sizeof(std::uint64_t);
  lease_.resize(held);
  // A cached status would pass off a replaced file as the old one.
  StatusReader reader;
  for (auto index = static_cast<std::size_t>(world.rank()); index < files_.size(); index += world.ranks()) {
    const std::string& path = files_[index];
    const std::optional<FileStatus> found = path == "-" ? FileStatus{} : reader.read(path);
    if (!found) throw_system_error(path, "read it", "Check the name.");
    const FileStatus& status = *found;
    if (!S_ISREG(status.st_mode)) {
      throw UsageError(
          fmt::format("{}: --checkpoint needs input that can be read again. Save it to a file first.",
                      path == "-" ? "standard input" : path));
    }
    sizes_[index] = static_cast<std::uint64_t>(status.st_size);
    stamps_ += hash_bytes(fmt::format("{} {} {} {} {}", status.st_size, status.st_ino, status.st_ctim.tv_sec,
                                      status.st_ctim.tv_nsec, path),
                          index);
  }
  world.all_reduce(sizes_, World::Op::kSum);
  stamps_ = world.sum(stamps_);
}

std::uint64_t InputFingerprint::contents() {
  if (contents_) return *contents_;
  const Buffer buffer(memory_, kPiece);
  std::uint64_t sum = 0;
  std::uint64_t turn = 0;
  for (std::size_t index = 0; index < files_.size(); ++index) {
    const std::uint64_t size = sizes_[index];
    for (std::uint64_t start = 0; start == 0 || start < size; start += kTurn) {
      if (turn++ % world_.ranks() != static_cast<std::size_t>(world_.rank())) continue;
      const File file(files_[index], O_RDONLY);
      std::uint64_t hash = hash_bytes(files_[index], turn);
      for (std::uint64_t at = start; at < std::min(start + kTurn, size); at += kPiece) {
        hash = hash_bytes({buffer.data(), file.read_at(buffer.data(), kPiece, at)}, hash);
        world_.poll();
      }
      sum += hash;
    }
  }
  contents_ = world_.sum(sum);
  return *contents_;
}

}  // namespace rankfold

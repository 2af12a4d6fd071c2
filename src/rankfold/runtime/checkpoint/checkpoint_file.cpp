#include "rankfold/runtime/checkpoint/checkpoint_file.h"

#include <algorithm>
#include <vector>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr const char* kChecksum = "checksum";

template <class Element>
std::uint64_t checksum_of(std::uint64_t first, std::string_view bytes) {
  constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;
  std::uint64_t sum = 0;
  std::uint64_t position = first * kStride;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Element), position += kStride) {
    sum += scramble(load<Element>(bytes.data() + at) ^ position);
  }
  return sum;
}

// A sum with a term for each element and its position, so that the parts of an array add up in any order.
std::uint64_t checksum(std::size_t width, std::uint64_t first, std::string_view bytes) {
  if (width == 8) return checksum_of<std::uint64_t>(first, bytes);
  if (width == 4) return checksum_of<std::uint32_t>(first, bytes);
  return checksum_of<std::uint8_t>(first * width, bytes);
}

}  // namespace

void CheckpointWriter::Array::write_bytes(std::uint64_t first, std::string_view bytes) {
  checksum_ += checksum(shape_.type.bytes, first, bytes);
  file_.write(number_, first, bytes);
}

CheckpointWriter::CheckpointWriter(World& world, PagePool& pool, const PendingFile& file)
    : world_(world), file_(world, pool, file.file(), file.hidden_path(), ArrayFile::Scope::kAllRanks) {}

void CheckpointWriter::finish() {
  std::vector<std::uint64_t> checksums(arrays_.size());
  std::ranges::transform(arrays_, checksums.begin(), &Array::checksum_);
  world_.all_reduce(checksums, World::Op::kSum);
  for (std::size_t i = 0; i < arrays_.size(); ++i)
    file_.set_attribute(kChecksum, checksums[i], arrays_[i].shape_.name);
  file_.close();
}

std::optional<std::string> find_damaged_array(World& world, Memory& memory, const Hdf5File& file) {
  const Buffer buffer(memory, std::clamp(memory.limit() / 16, kKiB, kMiB));
  for (const std::string& name : file.children()) {
    const Hdf5Dataset dataset = file.dataset(name);
    const Hdf5Type type = dataset.type();
    if (type.bytes == 0 || type.bytes > buffer.size()) return name;
    const std::uint64_t piece = buffer.size() / type.bytes;
    const std::uint64_t part = divide_up(dataset.size(), world.ranks());
    const std::uint64_t start = part * static_cast<std::uint64_t>(world.rank());
    const std::uint64_t end = std::min(start + part, dataset.size());
    std::uint64_t sum = 0;
    for (std::uint64_t first = start; first < end; first += piece) {
      const std::uint64_t count = std::min(piece, end - first);
      dataset.read(first, count, type, buffer.data());
      sum += checksum(type.bytes, first, {buffer.data(), count * type.bytes});
      world.poll();
    }
    if (world.sum(sum) != file.attribute<std::uint64_t>(kChecksum, name)) return name;
  }
  return std::nullopt;
}

}  // namespace rankfold

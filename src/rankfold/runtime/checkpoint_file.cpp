#include "rankfold/runtime/checkpoint_file.h"

#include <fcntl.h>

#include <algorithm>

#include "rankfold/base/file.h"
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

Hdf5File create_together(World& world, const std::string& path, const std::string& shown_as) {
  // MPI-IO explains a failure less well than the system does.
  if (world.is_root()) File(path, O_WRONLY | O_CREAT);
  world.sync();
  return Hdf5File::create(world.communicator(), path, shown_as);
}

}  // namespace

void CheckpointWriter::Array::write_bytes(std::uint64_t first, std::string_view bytes) {
  const Hdf5Type type = dataset_.type();
  checksum_ += checksum(type.bytes, first, bytes);
  dataset_.write(first, bytes.size() / type.bytes, type, bytes.data());
}

CheckpointWriter::CheckpointWriter(World& world, std::string path, const std::string& shown_as)
    : world_(world),
      path_(std::move(path)),
      shown_as_(shown_as),
      file_(create_together(world, path_, shown_as)) {}

CheckpointWriter::Array& CheckpointWriter::array(const std::string& name, Hdf5Type type, std::uint64_t size) {
  world_.sync();
  return arrays_.emplace_back(name, file_.create_dataset(name, type, size));
}

void CheckpointWriter::finish() {
  std::vector<std::uint64_t> checksums(arrays_.size());
  std::ranges::transform(arrays_, checksums.begin(), &Array::checksum_);
  world_.all_reduce(checksums, World::Op::kSum);
  for (std::size_t i = 0; i < arrays_.size(); ++i)
    file_.set_attribute(kChecksum, checksums[i], arrays_[i].name_);
  for (const auto& [name, value] : attributes_) file_.set_attribute(name, value);
  file_.close();
  // Each machine holds what its own ranks wrote.
  File written(path_, O_WRONLY);
  written.set_name(shown_as_);
  written.sync();
  world_.sync();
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

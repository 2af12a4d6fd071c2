#include "rankfold/io/hdf5/array_file.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace rankfold {
namespace {

constexpr std::uint64_t kBlock = kMiB;

// Goes before a piece's bytes in a page.
struct PieceHeader {
  std::uint64_t offset;
  std::uint64_t size;
};

}  // namespace

ArrayFile::ArrayFile(World& world, PagePool& pool, const File& file, const std::string& path, Scope scope)
    : world_(world), pool_(pool), file_(file), held_(pool.memory()) {
  if (scope == Scope::kAllRanks) {
    outgoing_.resize(world.ranks());
    channel_.emplace(world, pool, [this](int, Page pieces) { write_pieces(pieces); });
  }
  if (scope == Scope::kThisRank || world.is_root()) metadata_ = Hdf5File::create(path, file.name());
}

std::size_t ArrayFile::add(std::span<const Shape> shapes) {
  std::string offsets(shapes.size() * sizeof(std::uint64_t), '\0');
  if (metadata_) {
    char* out = offsets.data();
    for (const Shape& shape : shapes) {
      out = store(out, metadata_->create_dataset(shape.name, shape.type, shape.size));
      world_.poll();
    }
  }
  if (channel_) world_.broadcast(offsets);
  const std::size_t first = arrays_.size();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const auto begin = load<std::uint64_t>(&offsets[i * sizeof(std::uint64_t)]);
    arrays_.push_back({begin, begin + (shapes[i].size * shapes[i].type.bytes), shapes[i].type.bytes});
  }
  return first;
}

void ArrayFile::set_attribute(const std::string& name, const Hdf5Value& value, const std::string& object) {
  if (metadata_) metadata_->set_attribute(name, value, object);
}

void ArrayFile::write(std::size_t array, std::uint64_t first, std::string_view bytes) {
  if (bytes.empty()) return;
  Array& to = arrays_[array];
  std::uint64_t offset = to.begin + (first * to.element_bytes);
  if (offset + bytes.size() > to.end) throw std::logic_error("a write passes the end of its array");
  if (offset != to.held_offset + to.held.size()) release(to);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kBlock - (offset % kBlock));
    if (piece.size() == kBlock) {
      deliver(to, offset, piece);
    } else {
      hold(to, offset, piece);
    }
    offset += piece.size();
    bytes.remove_prefix(piece.size());
    if (offset % kBlock == 0) release(to);
  }
  // A block for each of many arrays may not fit. Their pieces then go to the blocks' owners.
  if (held_.size() > pool_.memory().limit() / 8) release_all();
}

void ArrayFile::hold(Array& array, std::uint64_t offset, std::string_view bytes) {
  std::vector<char>& held = array.held;
  if (held.empty()) array.held_offset = offset;
  if (const std::size_t needed = held.size() + bytes.size(); needed > held.capacity()) {
    const std::size_t capacity = std::clamp<std::size_t>(2 * held.capacity(), needed, kBlock);
    held_.resize(held_.size() + capacity - held.capacity());
    held.reserve(capacity);
  }
  held.insert(held.end(), bytes.begin(), bytes.end());
}

void ArrayFile::release(Array& array) {
  if (array.held.empty()) return;
  deliver(array, array.held_offset, {array.held.data(), array.held.size()});
  array.held.clear();
}

void ArrayFile::release_all() {
  for (Array& array : arrays_) {
    release(array);
    array.held.shrink_to_fit();
  }
  held_.resize(0);
}

// `bytes` lie within one block.
void ArrayFile::deliver(const Array& array, std::uint64_t offset, std::string_view bytes) {
  const std::uint64_t block = offset / kBlock;
  const bool is_inside = block * kBlock >= array.begin && (block + 1) * kBlock <= array.end;
  const int owner = is_inside ? static_cast<int>(block % world_.ranks()) : 0;
  if (bytes.size() == kBlock) {
    file_.write_at(bytes, offset);
    file_.write_behind(offset, kBlock);
  } else if (!channel_ || owner == world_.rank()) {
    file_.write_at(bytes, offset);
  } else {
    send(owner, offset, bytes);
  }
  world_.poll();
}

void ArrayFile::send(int rank, std::uint64_t offset, std::string_view bytes) {
  Page& page = outgoing_[static_cast<std::size_t>(rank)];
  while (!bytes.empty()) {
    if (page.empty()) page = pool_.allocate();
    const std::string_view piece = bytes.substr(0, page.room() - sizeof(PieceHeader));
    page.set_end(store(page.end(), PieceHeader{offset, piece.size()}));
    page.append(piece);
    offset += piece.size();
    bytes.remove_prefix(piece.size());
    if (page.room() <= sizeof(PieceHeader)) channel_->send(rank, std::exchange(page, {}));
  }
}

void ArrayFile::write_pieces(const Page& pieces) const {
  for (std::string_view rest = pieces.bytes(); !rest.empty();) {
    const auto [offset, size] = load<PieceHeader>(rest.data());
    file_.write_at(rest.substr(sizeof(PieceHeader), size), offset);
    rest.remove_prefix(sizeof(PieceHeader) + size);
  }
}

void ArrayFile::close() {
  release_all();
  if (channel_) {
    for (int rank = 0; Page & page : outgoing_) {
      if (!page.empty()) channel_->send(rank, std::exchange(page, {}));
      ++rank;
    }
    channel_->close();
  }
  if (metadata_) metadata_->close();
}

}  // namespace rankfold

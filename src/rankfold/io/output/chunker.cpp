#include "rankfold/io/output/chunker.h"

#include <algorithm>

namespace rankfold {

Chunker::Chunker(World& world, PagePool& pool, std::size_t chunk_size, std::string header, Use use)
    : world_(world),
      pool_(pool),
      chunk_size_(chunk_size),
      header_(std::move(header)),
      use_(std::move(use)),
      pages_(pool),
      whole_(pool.memory()),
      stretches_(
          world, pool, Place{0, header_.size(), 0},
          [this](const Place& place, const Length& length, int rank) { return after(place, length, rank); },
          [this](const Placed& stretch) { deliver(stretch); }),
      channel_(world, pool, [this](int /*sender*/, Page piece) {
        const auto label = pop_trailer<Label>(piece);
        collect(std::move(piece), label);
      }) {
  if (Place start; world.is_root()) deliver_bytes(header_, start);
}

Chunker::Place Chunker::after(const Place& place, const Length& length, int rank) const {
  if (length.new_files > 0) return {place.file + length.new_files, length.bytes, rank};
  const std::uint64_t end = place.offset + length.bytes;
  const bool begins_chunk = divide_up(end, chunk_size_) > divide_up(place.offset, chunk_size_);
  return {place.file, end, begins_chunk ? rank : place.owner};
}

void Chunker::append(Page page) {
  if (page.empty()) return;
  sizes_.push_back(page.size());
  pages_.push(std::move(page));
  stretches_.add_page({0, sizes_.back()});
  use_ready_chunks();
}

void Chunker::begin_file() {
  sizes_.push_back(0);
  stretches_.add_page({1, header_.size()});
}

void Chunker::end_segments(SegmentRange range) {
  stretches_.end_stretch(range);
  use_ready_chunks();
}

std::uint64_t Chunker::finish() {
  Place end = stretches_.finish();
  const std::uint64_t files = world_.max(end.file + 1);
  if (world_.is_root()) end_file(end);
  channel_.close();
  use_ready_chunks();
  whole_.resize(0);
  return files;
}

void Chunker::deliver(const Placed& stretch) {
  trails_.push_back({stretch.range, {}});
  Place at = stretch.place;
  for (std::size_t count = 0; count < stretch.pages; ++count, sizes_.pop_front()) {
    if (sizes_.front() == 0) {
      end_file(at);
      deliver_bytes(header_, at);
      continue;
    }
    Page page = pages_.pop();
    trails_.back().pages.push_back({at.file, at.offset, page.size()});
    if ((at.offset % chunk_size_) + page.size() <= chunk_size_) {
      deliver_piece(std::move(page), at, {at.file, at.offset, false});
    } else {
      deliver_bytes(page.bytes(), at);
    }
    use_ready_chunks();
  }
}

void Chunker::deliver_bytes(std::string_view bytes, Place& at) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, chunk_size_ - (at.offset % chunk_size_));
    deliver_piece(pool_.copy_of(piece), at, {at.file, at.offset, false});
    bytes.remove_prefix(piece.size());
  }
}

void Chunker::end_file(Place& at) {
  deliver_piece(pool_.allocate(), at, {at.file, at.offset, true});
  at = {at.file + 1, 0, world_.rank()};
}

void Chunker::deliver_piece(Page piece, Place& at, const Label& label) {
  if (at.offset % chunk_size_ == 0) at.owner = world_.rank();
  at.offset += piece.size();
  push_trailer(piece, label);
  if (at.owner == world_.rank()) {
    channel_.post(at.owner, std::move(piece));
  } else {
    channel_.send(at.owner, std::move(piece));
  }
}

void Chunker::collect(Page piece, const Label& label) {
  const std::uint64_t number = label.offset / chunk_size_;
  const auto [entry, is_new] = begun_.try_emplace({label.file, number});
  Chunk& chunk = entry->second;
  if (is_new) chunk = {{label.file, number, false}, chunk_size_, 0, std::make_unique<Spool>(pool_), {}};
  if (label.ends_file) {
    chunk.name.last_part = true;
    chunk.size = label.offset % chunk_size_;
  } else {
    chunk.filled += piece.size();
    chunk.offsets.push_back(label.offset % chunk_size_);
    chunk.pieces->push(std::move(piece));
  }
  if (chunk.filled == chunk.size) ready_.push_back(std::move(begun_.extract(entry).mapped()));
}

void Chunker::use_ready_chunks() {
  while (!ready_.empty()) {
    const Chunk chunk = std::move(ready_.front());
    ready_.pop_front();
    if (whole_.size() < chunk.size) whole_.resize(chunk.size);
    for (const std::size_t offset : chunk.offsets)
      copy_bytes(whole_.data() + offset, chunk.pieces->pop().bytes());
    use_(chunk.name, {whole_.data(), chunk.size});
    world_.poll();
  }
}

}  // namespace rankfold

#include "rankfold/shuffle/sort/packed_run.h"

#include <algorithm>

#include "rankfold/base/bytes.h"

namespace rankfold {
namespace {

struct BlockHeader {
  std::uint64_t size;
  std::uint64_t packed_size;

  std::uint64_t saved() const { return size - std::min(size, packed_size); }
};

// Larger blocks compress better, but a block of every run is in memory at once.
std::size_t block_size(const PagePool& pool) {
  return std::clamp(pool.memory().limit() / 512, 2 * kKiB, 64 * kKiB) - kPadding;
}

}  // namespace

PackedRun::Writer::Writer(PackedRun& run, BlockCodec& codec) : run_(run), codec_(codec) {}

void PackedRun::Writer::finish() {
  pack_block();
  run_.pages_.push(std::exchange(page_, {}));
}

void PackedRun::Writer::turn_block(std::size_t size) {
  pack_block();
  block_ = Page();
  block_ = run_.pool_.allocate(std::max(size, block_size(run_.pool_)));
}

void PackedRun::Writer::pack_block() {
  if (block_.empty()) return;
  const std::string_view packed = codec_.pack(block_.bytes());
  const BlockHeader header{block_.size(), packed.size()};
  run_.pool_.set_aside(header.saved());
  append(bytes_of_one(header));
  append(packed);
  run_.largest_block_ = std::max(run_.largest_block_, block_.size());
}

void PackedRun::Writer::append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (page_.room() == 0) run_.pages_.push(std::exchange(page_, run_.pool_.allocate()));
    const std::string_view piece = bytes.substr(0, page_.room());
    page_.append(piece);
    bytes.remove_prefix(piece.size());
  }
}

std::string_view PackedRun::Reader::records() {
  if (!rest_of_block_.empty()) return rest_of_block_;
  if (!has_bytes()) {
    page_ = Page();
    block_ = Page();
    return {};
  }
  BlockHeader header{};
  read(reinterpret_cast<char*>(&header), sizeof header);
  if (use_ == Use::kConsume) run_.pool_.take_back(header.saved());
  // The page is kept from block to block, unless a long record made it large.
  if (block_.room() < header.size || block_.room() > 2 * std::max(header.size, run_.pool_.page_size()))
    block_ = run_.pool_.allocate(header.size);
  read(codec_.room_for_packed(header.packed_size), header.packed_size);
  codec_.unpack(header.packed_size, {block_.data(), header.size});
  rest_of_block_ = {block_.data(), header.size};
  return rest_of_block_;
}

bool PackedRun::Reader::has_bytes() {
  Spool& pages = run_.pages_;
  if (rest_of_page_.empty() && pages_read_ < pages.page_count()) {
    page_ = use_ == Use::kConsume ? pages.pop() : pages.read(pages_read_++);
    rest_of_page_ = page_.bytes();
  }
  return !rest_of_page_.empty();
}

void PackedRun::Reader::read(char* out, std::size_t size) {
  for (const char* const end = out + size; out != end && has_bytes();) {
    const std::string_view piece = rest_of_page_.substr(0, static_cast<std::size_t>(end - out));
    out = copy_bytes(out, piece);
    rest_of_page_.remove_prefix(piece.size());
  }
}

}  // namespace rankfold

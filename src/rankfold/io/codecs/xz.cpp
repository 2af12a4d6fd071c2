// Reads xz as a stream, or by its blocks, which the index at the end of each stream lists.
#include <lzma.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <vector>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

class Lzma : public Decompressor {
 public:
  using Decompressor::Decompressor;
  Lzma(const Lzma&) = delete;
  Lzma& operator=(const Lzma&) = delete;
  ~Lzma() override { lzma_end(&state_); }

 protected:
  static Outcome outcome_of(lzma_ret result) {
    if (result == LZMA_STREAM_END) return Outcome::kMemberEnded;
    if (result == LZMA_MEM_ERROR) return Outcome::kNoMemory;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? Outcome::kMore : Outcome::kDamaged;
  }

  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    return outcome_of(run(state_, in, out, [&] { return lzma_code(&state_, LZMA_RUN); }));
  }
  std::uint64_t window() const override { return lzma_memusage(&state_); }
  lzma_stream& state() { return state_; }

 private:
  lzma_stream state_{};
};

class Xz final : public Lzma {
 public:
  using Lzma::Lzma;

 private:
  void start_member() override {
    if (lzma_stream_decoder(&state(), UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
};

struct XzBlock {
  std::uint64_t offset;
  std::uint64_t unpadded_size;
  std::uint64_t text_size;
  lzma_check check;

  std::uint64_t size() const { return 4 * divide_up(unpadded_size, 4); }
};

// Every rank holds the list, and does not count it against the budget.
constexpr std::size_t kMostXzBlocks = 1 << 18;

const std::uint8_t* as_octets(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// Adds the blocks of the stream that ends at `end`, and returns its start. Nothing if it is not whole.
std::optional<std::uint64_t> list_xz_stream(const PackedFile& packed, std::uint64_t end,
                                            std::vector<XzBlock>& blocks) {
  constexpr std::uint64_t kFrame = LZMA_STREAM_HEADER_SIZE;  // Of the header, and of the footer.
  lzma_stream_flags footer{};
  if (end < 2 * kFrame ||
      lzma_stream_footer_decode(&footer, as_octets(packed.read(end - kFrame, kFrame))) != LZMA_OK ||
      footer.backward_size > std::min<std::uint64_t>(end - kFrame, 4 * kMiB)) {
    return std::nullopt;
  }
  const std::string bytes = packed.read(end - kFrame - footer.backward_size, footer.backward_size);
  lzma_index* decoded = nullptr;
  std::uint64_t memory = 8 * kMiB;
  std::size_t used = 0;
  if (lzma_index_buffer_decode(&decoded, &memory, nullptr, as_octets(bytes), &used, bytes.size()) != LZMA_OK)
    return std::nullopt;
  const std::unique_ptr<lzma_index, void (*)(lzma_index*)> index(
      decoded, [](lzma_index* own) { lzma_index_end(own, nullptr); });
  if (used != bytes.size() || lzma_index_stream_size(decoded) > end ||
      blocks.size() + lzma_index_block_count(decoded) > kMostXzBlocks) {
    return std::nullopt;
  }
  const std::uint64_t start = end - lzma_index_stream_size(decoded);
  lzma_stream_flags header{};
  if (lzma_stream_header_decode(&header, as_octets(packed.read(start, kFrame))) != LZMA_OK ||
      lzma_stream_flags_compare(&header, &footer) != LZMA_OK) {
    return std::nullopt;
  }
  lzma_index_iter each;
  lzma_index_iter_init(&each, decoded);
  while (lzma_index_iter_next(&each, LZMA_INDEX_ITER_BLOCK) == 0) {
    blocks.push_back({start + each.block.compressed_stream_offset, each.block.unpadded_size,
                      each.block.uncompressed_size, footer.check});
  }
  return start;
}

// Empty if anything is amiss. The file is then read as a stream, which says what.
std::vector<XzBlock> list_xz_blocks(const PackedFile& packed) {
  std::vector<XzBlock> blocks;
  for (std::optional<std::uint64_t> end = packed.size; end != 0;) {
    // Zeros may follow a stream.
    const std::uint64_t from = *end - std::min<std::uint64_t>(*end, kKiB);
    const std::size_t last = packed.read(from, *end - from).find_last_not_of('\0');
    end = last == std::string::npos && from > 0 ? from : list_xz_stream(packed, from + last + 1, blocks);
    if (!end) return {};
  }
  std::ranges::sort(blocks, {}, &XzBlock::offset);
  return blocks;
}

// The bytes of some blocks, without what lies between them.
class XzBlockBytes final : public ByteStream {
 public:
  XzBlockBytes(const PackedFile& packed, std::span<const XzBlock> blocks)
      : packed_(packed), blocks_(blocks) {}

  std::size_t read_some(std::span<char> to) override {
    if (blocks_.empty()) return 0;
    packed_.on_read();
    const XzBlock& block = blocks_.front();
    offset_ = std::max(offset_, block.offset);
    const std::size_t count = std::min<std::uint64_t>(to.size(), block.offset + block.size() - offset_);
    packed_.file.read_exactly(to.data(), count, offset_);
    offset_ += count;
    if (offset_ == block.offset + block.size()) blocks_ = blocks_.subspan(1);
    return count;
  }
  std::uint64_t raw_offset() const override { return offset_; }

 private:
  const PackedFile& packed_;
  std::span<const XzBlock> blocks_;
  std::uint64_t offset_ = 0;
};

// The library checks each block against its checksum, and against the sizes in the index.
class XzBlockDecoder final : public Lzma {
 public:
  XzBlockDecoder(const PackedFile& packed, std::span<const XzBlock> blocks)
      : Lzma(std::make_unique<XzBlockBytes>(packed, blocks), packed.file.name(), "xz", packed.memory),
        blocks_(blocks) {}

  bool has_begun_all() const { return blocks_.empty(); }

 private:
  void start_member() override { in_header_ = true; }

  Outcome decode(std::span<char>& in, std::span<char>& out) override {
    if (in_header_) {
      if (in.empty()) return Outcome::kMore;
      const std::uint32_t size = 4 * (static_cast<std::uint8_t>(in.front()) + 1U);
      if (in.size() < size) return Outcome::kMore;
      if (blocks_.empty()) return Outcome::kDamaged;
      if (const lzma_ret result = begin_block({in.data(), size}); result != LZMA_OK)
        return outcome_of(result);
      in = in.subspan(size);
      in_header_ = false;
    }
    return Lzma::decode(in, out);
  }
  std::uint64_t window() const override { return window_; }

  lzma_ret begin_block(std::string_view header) {
    const XzBlock listed = blocks_.front();
    blocks_ = blocks_.subspan(1);
    block_ = {};
    block_.header_size = static_cast<std::uint32_t>(header.size());
    block_.check = listed.check;
    block_.filters = filters_.data();
    lzma_ret result = lzma_block_header_decode(&block_, nullptr, as_octets(header));
    if (result != LZMA_OK) return result;
    const bool agrees =
        block_.uncompressed_size == LZMA_VLI_UNKNOWN || block_.uncompressed_size == listed.text_size;
    block_.uncompressed_size = listed.text_size;
    result = agrees ? lzma_block_compressed_size(&block_, listed.unpadded_size) : LZMA_DATA_ERROR;
    if (result == LZMA_OK) result = lzma_block_decoder(&state(), &block_);
    if (result == LZMA_OK) window_ = std::min(lzma_raw_decoder_memusage(filters_.data()), listed.text_size);
    // NOLINTNEXTLINE(*-no-malloc,*-owning-memory): the library has allocated them so.
    for (lzma_filter& filter : filters_) std::free(std::exchange(filter.options, nullptr));
    return result;
  }

  std::span<const XzBlock> blocks_;  // Not yet begun.
  lzma_block block_{};
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters_{};
  std::uint64_t window_ = 0;
  bool in_header_ = true;
};

class XzStream final : public MemberStream {
 public:
  XzStream(const PackedFile& packed, std::span<const XzBlock> blocks, std::uint64_t next)
      : name_(packed.file.name()), text_(packed, blocks), is_empty_(blocks.empty()), next_(next) {}

  std::size_t read_some(std::span<char> to) override { return is_empty_ ? 0 : text_.read_some(to); }
  std::uint64_t raw_offset() const override { return text_.raw_offset(); }
  MembersEnd end() const override {
    // A block that is overwritten with zeros looks like padding.
    if (!text_.has_begun_all()) throw_damaged(name_, "xz");
    return {next_};
  }

 private:
  std::string name_;
  XzBlockDecoder text_;
  bool is_empty_;
  std::uint64_t next_;
};

class XzBlocks final : public Members {
 public:
  explicit XzBlocks(PackedFile packed) : packed_(std::move(packed)), blocks_(list_xz_blocks(packed_)) {}

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    const std::uint64_t place = place_of(first_from(from));
    return place < end ? std::optional(place) : std::nullopt;
  }

  std::unique_ptr<MemberStream> read(std::uint64_t start, std::uint64_t end) override {
    const auto after = first_from(end);
    return std::make_unique<XzStream>(packed_, std::span(first_from(start), after), place_of(after));
  }

 private:
  using Iterator = std::vector<XzBlock>::const_iterator;

  Iterator first_from(std::uint64_t place) const {
    return std::ranges::lower_bound(blocks_, divide_up(place, 8), {}, &XzBlock::offset);
  }
  std::uint64_t place_of(Iterator block) const {
    return 8 * (block != blocks_.end() ? block->offset : packed_.size);
  }

  PackedFile packed_;
  std::vector<XzBlock> blocks_;
};

}  // namespace

std::unique_ptr<Decompressor> xz_decompressor(std::unique_ptr<ByteStream> source, const std::string& name,
                                              Memory& memory) {
  return std::make_unique<Xz>(std::move(source), name, "xz", memory);
}

std::unique_ptr<Members> xz_members(PackedFile file) { return std::make_unique<XzBlocks>(std::move(file)); }

}  // namespace rankfold

// Reads bzip2 by its blocks. Each is shifted to a byte and given to libbz2 as the start of a stream.
//
// The library takes a byte only when it needs one. So with no room for output it stops within a byte of the
// block's end, and the end is known without a search that a chance match could mislead.
#include <bzlib.h>

#include <algorithm>
#include <array>
#include <new>

#include "rankfold/io/codecs/codecs.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kBlockMagic = 0x314159265359;
constexpr std::uint64_t kStreamEndMagic = 0x177245385090;
constexpr unsigned kMagicBits = 48;
constexpr unsigned kChecksumBits = 32;

// Up to 56 bits from bit `at` of `bytes`, the highest first. Those beyond its end are 0.
std::uint64_t bits_at(std::string_view bytes, std::uint64_t at, unsigned count) {
  std::uint64_t word = 0;
  for (std::size_t i = at / 8; i < (at / 8) + 8; ++i)
    word = (word << 8) | (i < bytes.size() ? static_cast<std::uint8_t>(bytes[i]) : 0U);
  return (word << (at % 8)) >> (64 - count);
}

class Bzip2Stream final : public MemberStream {
 public:
  // `spare` keeps the decoder's table from one stream to the next, since fresh memory is slow.
  Bzip2Stream(const PackedFile& packed, Buffer& spare, std::uint64_t start, std::uint64_t end)
      : packed_(packed), spare_(spare), table_(std::exchange(spare, Buffer())), at_(start), end_(end) {
    if (table_.size() == 0) table_ = Buffer(packed.memory, kTableSize);
  }
  Bzip2Stream(const Bzip2Stream&) = delete;
  Bzip2Stream& operator=(const Bzip2Stream&) = delete;
  ~Bzip2Stream() override {
    BZ2_bzDecompressEnd(&state_);
    spare_ = std::move(table_);
  }

  std::size_t read_some(std::span<char> to) override {
    if (at_ == 0) {
      pass_header(0);
      pass_to_block();
    }
    while (in_block_ || at_ < end_) {
      if (!in_block_) take_block();
      const auto room = static_cast<unsigned>(std::min(to.size(), kGiB));
      state_.next_out = to.data();
      state_.avail_out = room;
      decode();
      // The library has checked the block's own checksum if it has left room.
      in_block_ = state_.avail_out == 0;
      if (state_.avail_out < room) return room - state_.avail_out;
    }
    return 0;
  }
  std::uint64_t raw_offset() const override { return at_ / 8; }
  MembersEnd end() const override { return {at_, checksum_, rotation_, required_}; }

 private:
  // Four bytes for each of the largest block's, in whole huge pages.
  static constexpr std::size_t kTableSize = 4 * kMiB;

  [[noreturn]] void damaged() const { throw_damaged(packed_.file.name(), "bzip2"); }
  [[noreturn]] void cut_short() const { throw_cut_short(packed_.file.name(), "bzip2"); }

  std::uint64_t bits(std::uint64_t at, unsigned count) const {
    if (at + count > 8 * packed_.size) cut_short();
    return bits_at(packed_.read(at / 8, 8), at % 8, count);
  }

  void decode() {
    const int result = BZ2_bzDecompress(&state_);
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    if (result != BZ_OK) damaged();
  }

  // Returns how many of `bytes` the library has taken.
  std::size_t feed(std::string& bytes) {
    state_.next_in = bytes.data();
    state_.avail_in = static_cast<unsigned>(bytes.size());
    state_.avail_out = 0;
    decode();
    return bytes.size() - std::exchange(state_.avail_in, 0);
  }

  void restart() {
    BZ2_bzDecompressEnd(&state_);
    state_.opaque = table_.data();
    state_.bzalloc = [](void* table, int count, int size) {
      const std::size_t bytes = static_cast<std::size_t>(count) * static_cast<std::size_t>(size);
      return bytes > kMiB && bytes <= kTableSize ? table : ::operator new(bytes, std::nothrow);
    };
    state_.bzfree = [](void* table, void* memory) {
      if (memory != table) ::operator delete(memory);
    };
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
    std::string header = "BZh9";
    feed(header);
  }

  // Has the library read the block at `at_`, and moves on to the next.
  void take_block() {
    constexpr std::size_t kPiece = 16 * kKiB;
    restart();
    checksum_ = std::rotl(checksum_, 1) ^ static_cast<std::uint32_t>(bits(at_ + kMagicBits, kChecksumBits));
    rotation_ = (rotation_ + 1) % 32;
    const auto shift = static_cast<unsigned>(at_ % 8);
    for (bool wants_more = true; wants_more;) {
      std::string bytes = packed_.read(at_ / 8, kPiece + 1);
      if (bytes.size() < 2) cut_short();
      const std::span<std::uint8_t> raw(reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size());
      for (std::size_t i = 0; i + 1 < raw.size(); ++i)
        raw[i] = static_cast<std::uint8_t>((raw[i] << shift) | (raw[i + 1] >> (8 - shift)));
      bytes.pop_back();
      const std::size_t taken = feed(bytes);
      at_ += 8 * taken;
      wants_more = taken == bytes.size();
    }
    // No two magics can start within a byte of each other.
    const std::uint64_t earliest = at_ - 7;
    const std::uint64_t following = bits(earliest, kMagicBits + 7);
    const auto magic_at = [&](std::uint64_t at) {
      return (following >> (7 - (at - earliest))) & ((std::uint64_t{1} << kMagicBits) - 1);
    };
    while (magic_at(at_) != kBlockMagic && magic_at(at_) != kStreamEndMagic) {
      if (at_-- == earliest) damaged();
    }
    pass_to_block();
    in_block_ = true;
  }

  // From a magic to the next block or the file's end, over the ends and starts of streams.
  void pass_to_block() {
    while (at_ < 8 * packed_.size) {
      const std::uint64_t magic = bits(at_, kMagicBits);
      if (magic == kBlockMagic) return;
      if (magic != kStreamEndMagic) damaged();
      end_stream(static_cast<std::uint32_t>(bits(at_ + kMagicBits, kChecksumBits)));
      const std::uint64_t next = after_zeros(divide_up(at_ + kMagicBits + kChecksumBits, 8));
      at_ = 8 * next;
      if (next < packed_.size) pass_header(next);
    }
  }

  void end_stream(std::uint32_t stored) {
    if (required_ && stored != checksum_) damaged();
    if (!required_) required_ = std::rotr(stored ^ checksum_, rotation_);
    checksum_ = 0;
  }

  // Tapes pad with zeros between and after streams.
  std::uint64_t after_zeros(std::uint64_t offset) const {
    for (; offset < packed_.size; offset += kKiB) {
      const std::size_t found = packed_.read(offset, kKiB).find_first_not_of('\0');
      if (found != std::string::npos) return offset + found;
    }
    return packed_.size;
  }

  void pass_header(std::uint64_t offset) {
    const std::string header = packed_.read(offset, 4);
    if (!std::string_view("BZh").starts_with(header.substr(0, 3))) damaged();
    if (header.size() == 4 && (header[3] < '1' || header[3] > '9')) damaged();
    if (offset + 4 >= packed_.size) cut_short();
    at_ = 8 * (offset + 4);
  }

  const PackedFile& packed_;
  Buffer& spare_;
  Buffer table_;
  bz_stream state_{};
  std::uint64_t at_;  // The next block that the library has not read.
  std::uint64_t end_;
  bool in_block_ = false;
  // As in MembersEnd.
  std::uint32_t checksum_ = 0;
  int rotation_ = 0;
  std::optional<std::uint32_t> required_;
};

class Bzip2Blocks final : public Members {
 public:
  explicit Bzip2Blocks(PackedFile packed) : packed_(std::move(packed)) {}

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    constexpr std::uint64_t kPiece = 32 * kKiB;
    // For each value of a byte, the bits of the byte before it at which a magic could then start.
    static constexpr auto kShifts = [] {
      std::array<std::uint8_t, 256> shifts{};
      for (unsigned shift = 0; shift < 8; ++shift)
        shifts[(kBlockMagic >> (32 + shift)) & 0xFF] |= static_cast<std::uint8_t>(1U << shift);
      return shifts;
    }();
    for (std::uint64_t offset = from / 8; 8 * offset < end; offset += kPiece) {
      const std::string bytes = packed_.read(offset, std::min(kPiece, divide_up(end, 8) - offset) + 6);
      for (std::size_t i = 0; i + 6 < bytes.size(); ++i) {
        for (unsigned shifts = kShifts[static_cast<std::uint8_t>(bytes[i + 1])]; shifts != 0;
             shifts &= shifts - 1) {
          const std::uint64_t bit = (8 * i) + static_cast<unsigned>(std::countr_zero(shifts));
          const std::uint64_t place = (8 * offset) + bit;
          if (place >= from && place < end && bits_at(bytes, bit, kMagicBits) == kBlockMagic) return place;
        }
      }
    }
    return std::nullopt;
  }

  std::unique_ptr<MemberStream> read(std::uint64_t start, std::uint64_t end) override {
    return std::make_unique<Bzip2Stream>(packed_, spare_, start, end);
  }

 private:
  PackedFile packed_;
  Buffer spare_;
};

}  // namespace

std::unique_ptr<Members> bzip2_members(PackedFile file) {
  return std::make_unique<Bzip2Blocks>(std::move(file));
}

}  // namespace rankfold

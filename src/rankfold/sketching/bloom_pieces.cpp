#include "rankfold/sketching/bloom_pieces.h"

#include <bit>
#include <functional>

#include "rankfold/sketch/packing.h"

namespace rankfold {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

}  // namespace

void BloomPiece::add(std::uint64_t hash) {
  if (!has_bits() && words_.size() + 1 < size()) return words_.push_back(hash);
  if (!has_bits()) words_ = bits();
  shape_.set(&words_[shape_.block_start(hash) % kBloomPieceWords], hash);
}

std::vector<std::uint64_t> BloomPiece::bits() const {
  if (has_bits()) return words_;
  std::vector<std::uint64_t> bits(size());
  for (const std::uint64_t hash : words_)
    shape_.set(&bits[shape_.block_start(hash) % kBloomPieceWords], hash);
  return bits;
}

void BloomPiece::merge(const BloomPiece& other) {
  if (other.has_bits()) {
    if (!has_bits()) words_ = bits();
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or{});
  } else {
    for (const std::uint64_t hash : other.words_) add(hash);
  }
}

std::size_t BloomPiece::encoded_size() const {
  return sizeof shape_.words + sizeof shape_.hashes + sizeof number_ + words_.size() * kWordBytes;
}

void BloomPiece::encode(char* out) const {
  copy_bytes(store(store(store(out, shape_.words), shape_.hashes), number_), bytes_of(std::span(words_)));
}

BloomPiece BloomPiece::decode(std::string_view bytes) {
  const BloomShape shape{packing::take<std::uint64_t>(bytes), packing::take<std::uint32_t>(bytes)};
  BloomPiece piece(shape, packing::take<std::uint64_t>(bytes));
  piece.words_.resize(bytes.size() / kWordBytes);
  packing::take_into(bytes, std::span(piece.words_));
  return piece;
}

double bloom_error_share(const SketchPiece& piece, std::uint32_t hashes) {
  const BloomShape shape{piece.sketch_bytes / kWordBytes, hashes};
  double sum = 0;
  for (std::string_view rest = piece.data; !rest.empty();) {
    int set = 0;
    for (std::uint64_t word = 0; word < shape.block_words(); ++word)
      set += std::popcount(packing::take<std::uint64_t>(rest));
    double passes = 1;
    for (std::uint32_t i = 0; i < hashes; ++i) passes *= set / static_cast<double>(64 * shape.block_words());
    sum += passes;
  }
  return sum * static_cast<double>(shape.block_words()) / static_cast<double>(shape.words);
}

SavedFilters::SavedFilters(SketchReader& reader, Memory& memory)
    : reader_(reader), memory_(memory), lease_(memory) {
  const std::size_t slot_bytes = kBloomPieceWords * kWordBytes + sizeof(Loaded);
  const std::size_t affordable = std::bit_floor(std::max<std::size_t>(memory.available() / slot_bytes, 2));
  slots_.resize(std::min(affordable, std::bit_ceil(reader.pieces())));
}

const SavedFilters::Loaded& SavedFilters::piece(std::uint64_t number) {
  Loaded& own = slots_[number & (slots_.size() - 1)];
  if (own.number == number) return own;
  if (passing_.number == number) return passing_;
  SketchPiece read = reader_.piece_within(memory_, number);
  Loaded& slot = read.name.size() > std::max(memory_.available(), own.name.size()) ? passing_ : own;
  lease_.resize(lease_.size() + read.name.size() + read.data.size() - slot.name.size() -
                (slot.words.size() * kWordBytes));
  // Assigning a short name would keep a long one's memory.
  std::string().swap(slot.name);
  slot = {number,
          std::string(read.name),
          {read.sketch_bytes / kWordBytes, static_cast<std::uint32_t>(reader_.info().hashes)},
          std::vector<std::uint64_t>(read.data.size() / kWordBytes)};
  packing::take_into(read.data, std::span(slot.words));
  return slot;
}

}  // namespace rankfold

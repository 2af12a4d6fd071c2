#include "rankfold/sketching/sketch_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/base/file.h"
#include "rankfold/base/hash.h"
#include "rankfold/sketch/datasketches.h"
#include "rankfold/sketch/packing.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

constexpr std::string_view kFormat = "rankfold sketches";
constexpr std::uint64_t kVersion = 1;
constexpr std::string_view kHash = "MurmurHash3 x64 128, seed 9001";

// In the order of the file.
enum Array : std::uint8_t { kIndex, kNames, kData };

// A piece's row in the index.
enum Field : std::uint8_t {
  kNameStart,
  kNameSize,
  kDataStart,
  kDataSize,
  kSketchBytes,
  kOffset,
  kChecksum,
  kFields
};
using IndexRow = std::span<const std::uint64_t, kFields>;

constexpr std::size_t kReadAheadPieces = 256;
constexpr std::size_t kReadAheadBytes = 16 * kKiB;

// Calls f(name, member) for each parameter that is an attribute.
template <class Info, class F>
void for_each_parameter(Info& info, F f) {
  f("key", info.key);
  if (info.kind == SketchKind::kCountMin) {
    f("weight", info.weight);
    f("width", info.width);
    f("rows", info.rows);
    return;
  }
  f("by", info.by);
  if (info.kind == SketchKind::kHyperLogLog) return f("bits", info.bits);
  f("hashes", info.hashes);
  f("capacity", info.capacity);
  f("error", info.error);
}

std::uint64_t header_checksum(const SketchInfo& info, std::uint64_t pieces) {
  std::string text = fmt::format("{}\n{}\n", sketch_kind_name(info.kind), pieces);
  for_each_parameter(info, [&](const char*, const auto& value) { text += fmt::format("{}\n", value); });
  return hash_bytes(text);
}

// Covers the piece's place and the file's header too, so a piece in the wrong place or file is caught.
std::uint64_t checksum(const SketchPiece& piece, std::uint64_t number, std::uint64_t seed) {
  const std::array numbers{number, piece.sketch_bytes, piece.offset};
  return hash_bytes(
      piece.data,
      hash_bytes(piece.name, hash_bytes(bytes_of(std::span<const std::uint64_t>(numbers)), seed)));
}

}  // namespace

bool is_datasketches_path(std::string_view path) {
  return path.size() >= 3 && equal_ignoring_case(path.substr(path.size() - 3), ".sk");
}

SketchReader::SketchReader(std::string path) : path_(std::move(path)) {
  if (is_datasketches_path(path_)) {
    open_datasketches();
  } else {
    open_hdf5();
  }
}

void SketchReader::throw_damaged() const {
  throw Error(
      fmt::format("{}: the sketch file is damaged. Restore it from a copy, or make it again.", path_));
}

void SketchReader::open_datasketches() {
  std::string bytes(kMaxDataSketchesBytes, '\0');
  bytes.resize(File(path_, O_RDONLY).read(bytes.data(), bytes.size()));
  try {
    bytes = packing::encoded(from_datasketches(bytes));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}. Check that it is the right file, and whole.", path_, error.what()));
  }
  info_.bits = static_cast<std::uint8_t>(bytes[0]);
  pieces_ = 1;
  data_.assign(bytes.begin(), bytes.end());
  loaded_.push_back({{}, data_.size(), 0, {data_.data(), data_.size()}});
}

void SketchReader::open_hdf5() {
  const Hdf5File file = Hdf5File::open(path_);
  if (!file.has_attribute("format") || file.attribute<std::string>("format") != kFormat) {
    throw Error(fmt::format("{}: it holds no sketches. Give a file that --save wrote.", path_));
  }
  if (const auto version = file.attribute<std::uint64_t>("version"); version != kVersion) {
    throw Error(fmt::format(
        "{}: its format has version {}, and this rankfold reads version {}. Use a newer rankfold.", path_,
        version, kVersion));
  }
  const auto kind_name = file.attribute<std::string>("kind");
  constexpr std::array kKinds{SketchKind::kHyperLogLog, SketchKind::kCountMin, SketchKind::kBloom};
  const auto* const kind = std::ranges::find(kKinds, kind_name, sketch_kind_name);
  if (kind == kKinds.end() || file.attribute<std::string>("hash") != kHash) throw_damaged();
  info_.kind = *kind;
  for_each_parameter(info_, [&]<class T>(const char* name, T& value) { value = file.attribute<T>(name); });
  datasets_ = {file.dataset("index"), file.dataset("names"), file.dataset("data")};
  pieces_ = datasets_->index.size() / kFields;
  seed_ = header_checksum(info_, pieces_);
  if (seed_ != file.attribute<std::uint64_t>("checksum")) throw_damaged();
}

SketchPiece SketchReader::piece(std::uint64_t number) {
  if (number - first_ >= loaded_.size()) read_from(number);
  return loaded_[number - first_];
}

SketchPiece SketchReader::piece_within(const Memory& memory, std::uint64_t number) {
  const SketchPiece read = piece(number);
  if (read.name.size() > memory.longest_record())
    throw Error(fmt::format("{}: a group's name {}", path_, memory.record_refusal(read.name.size())));
  return read;
}

void SketchReader::read_from(std::uint64_t number) {
  if (!datasets_ || number >= pieces_) throw_damaged();
  std::vector<std::uint64_t> index(std::min(pieces_ - number, kReadAheadPieces) * kFields);
  datasets_->index.read(number * kFields, std::span(index));
  const auto row = [&](std::size_t i) { return IndexRow(&index[i * kFields], kFields); };

  // Each piece must start where the one before it ends, inside the datasets.
  const SketchExtent start{0, row(0)[kNameStart], row(0)[kDataStart]};
  if (start.name_bytes > datasets_->names.size() || start.data_bytes > datasets_->data.size())
    throw_damaged();
  SketchExtent end = start;
  while (end.pieces < index.size() / kFields &&
         (end.name_bytes - start.name_bytes) + (end.data_bytes - start.data_bytes) < kReadAheadBytes) {
    const IndexRow next = row(end.pieces);
    if (next[kNameStart] != end.name_bytes || next[kNameSize] > datasets_->names.size() - end.name_bytes ||
        next[kDataStart] != end.data_bytes || next[kDataSize] > datasets_->data.size() - end.data_bytes) {
      throw_damaged();
    }
    end.add(SketchExtent{1, next[kNameSize], next[kDataSize]});
  }

  first_ = number;
  loaded_.clear();
  names_.resize(end.name_bytes - start.name_bytes);
  data_.resize(end.data_bytes - start.data_bytes);
  datasets_->names.read(start.name_bytes, std::span(names_));
  datasets_->data.read(start.data_bytes, std::span(data_));
  for (std::size_t i = 0; i < end.pieces; ++i) {
    const SketchPiece piece{{names_.data() + (row(i)[kNameStart] - start.name_bytes), row(i)[kNameSize]},
                            row(i)[kSketchBytes],
                            row(i)[kOffset],
                            {data_.data() + (row(i)[kDataStart] - start.data_bytes), row(i)[kDataSize]}};
    if (checksum(piece, number + i, seed_) != row(i)[kChecksum]) throw_damaged();
    loaded_.push_back(piece);
  }
}

SketchWriter::SketchWriter(ArrayFile& file, const SketchInfo& info, SketchExtent total)
    : file_(file), seed_(header_checksum(info, total.pieces)) {
  file.set_attribute("format", std::string(kFormat));
  file.set_attribute("version", kVersion);
  file.set_attribute("kind", std::string(sketch_kind_name(info.kind)));
  file.set_attribute("hash", std::string(kHash));
  for_each_parameter(info, [&](const char* name, const auto& value) { file.set_attribute(name, value); });
  file.set_attribute("checksum", seed_);
  file.add(std::vector<ArrayFile::Shape>{{"index", Hdf5Type::of<std::uint64_t>(), total.pieces * kFields},
                                         {"names", Hdf5Type::of<char>(), total.name_bytes},
                                         {"data", Hdf5Type::of<char>(), total.data_bytes}});
}

void SketchWriter::append(const SketchPiece& piece) {
  const std::array<std::uint64_t, kFields> row{written_.name_bytes,
                                               piece.name.size(),
                                               written_.data_bytes,
                                               piece.data.size(),
                                               piece.sketch_bytes,
                                               piece.offset,
                                               checksum(piece, written_.pieces, seed_)};
  file_.write(kIndex, written_.pieces * kFields, std::span<const std::uint64_t>(row));
  file_.write(kNames, written_.name_bytes, piece.name);
  file_.write(kData, written_.data_bytes, piece.data);
  written_.add(piece);
}

}  // namespace rankfold

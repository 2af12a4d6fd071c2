#include "rankfold/table/formats/parquet/writing/chunk_encoder.h"

#include <algorithm>
#include <array>
#include <bit>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/parquet/writing/packing.h"

namespace rankfold::parquet::writing {
namespace {

// A page ends with the row in which it reaches either.
constexpr std::size_t kEntriesInPage = std::size_t{1} << 17;
constexpr std::size_t kBytesInPage = kMiB;
constexpr std::size_t kAnyBytes = ~std::size_t{0};
// What the dictionaries, a page and zstd take, unless a row is very long.
constexpr std::size_t kWorkingBytes = 16 * kMiB;
// If nearly all of this many values differ, a dictionary would not pay.
constexpr std::size_t kSample = std::size_t{1} << 15;

// Some entries, as their levels and the values of those that have one.
template <class Value>
struct Batch {
  static constexpr std::size_t kMost = 256;

  std::array<std::uint8_t, kMost> levels{};
  std::array<Value, kMost> values{};
  std::size_t entries = 0;
  std::size_t size = 0;

  // Takes entries off `from` until it has `most` of them, or `bytes` or more.
  void take(std::string_view& from, std::size_t most, std::size_t bytes, std::uint8_t has_value) {
    const char* at = from.data();
    const char* const end = at + std::min(bytes, from.size());
    std::size_t taken = 0;
    std::size_t filled = 0;
    for (most = std::min(most, kMost); taken < most && at < end; ++taken) {
      const auto byte = load<std::uint8_t>(at++);
      levels[taken] = byte;
      if (definition_in(byte) == has_value) values[filled++] = take_value<Value>(at);
    }
    from.remove_prefix(static_cast<std::size_t>(at - from.data()));
    entries = taken;
    size = filled;
  }
};

void put_plain(std::string& out, LeafType type, std::span<const std::string_view> values) {
  const bool has_sizes = type.kind != LeafType::Kind::kWideDecimal;
  std::size_t end = out.size();
  for (const std::string_view value : values) end += (has_sizes ? sizeof(std::uint32_t) : 0) + value.size();
  const std::size_t start = out.size();
  out.resize(end);
  char* at = out.data() + start;
  for (const std::string_view value : values)
    at = copy_bytes(has_sizes ? store(at, static_cast<std::uint32_t>(value.size())) : at, value);
}

void put_plain(std::string& out, LeafType type, std::span<const std::uint64_t> values) {
  if (type.kind == LeafType::Kind::kBoolean) return put_bits(out, values);
  if (width_of(type) == sizeof(std::uint64_t)) {
    out.append(bytes_of(values));
    return;
  }
  for (const std::uint64_t& value : values)
    out.append(reinterpret_cast<const char*>(&value), sizeof(std::uint32_t));
}

int bits_for(std::size_t greatest) { return 64 - std::countl_zero(std::uint64_t{greatest}); }

void put_levels(std::string& out, std::span<const std::uint8_t> levels, std::uint8_t greatest) {
  const std::size_t start = out.size() + sizeof(std::uint32_t);
  out.resize(start);
  put_runs(out, levels, bits_for(greatest));
  store(&out[start - sizeof(std::uint32_t)], static_cast<std::uint32_t>(out.size() - start));
}

}  // namespace

ChunkEncoder::ChunkEncoder(World& world, PagePool& pool, LeafStore& store, std::function<void(Page)> emit)
    : world_(world),
      store_(store),
      emit_(std::move(emit)),
      compressor_(pool),
      lease_(pool.memory(), std::min(kWorkingBytes, pool.memory().limit() / 4)),
      waiting_(pool) {}

void ChunkEncoder::restart(const Leaf& leaf) {
  facts_ = {};
  facts_.physical = leaf.type.physical();
  facts_.path = leaf.path;
  facts_.codec = Codec::ZSTD;
  facts_.encodings = {Encoding::RLE};
  waiting_.clear();
  levels_.clear();
  indices_.clear();
}

// Calls add(values), and end_page() once the levels are in the page. Gives up when add() returns false.
template <class Value, class Add, class EndPage>
bool ChunkEncoder::for_each_page(const Leaf& leaf, std::size_t most_bytes, Add add, EndPage end_page) {
  Batch<Value> batch;
  std::size_t bytes_in_page = 0;
  const bool took_all = store_.read(leaf.number, [&](std::string_view entries) {
    while (!entries.empty()) {
      const bool is_full = levels_.size() >= kEntriesInPage || bytes_in_page >= most_bytes;
      if (is_full && repetition_in(static_cast<std::uint8_t>(entries[0])) == 0) {
        begin_page(leaf);
        end_page();
        bytes_in_page = 0;
        continue;
      }
      // A batch ends where the page becomes full, so that does not depend on how the entries were stored.
      const std::size_t before = entries.size();
      batch.take(entries, is_full ? 1 : kEntriesInPage - levels_.size(),
                 is_full ? 1 : most_bytes - bytes_in_page, leaf.definition);
      bytes_in_page += before - entries.size();
      levels_.insert(levels_.end(), batch.levels.begin(),
                     batch.levels.begin() + static_cast<std::ptrdiff_t>(batch.entries));
      if (!add(std::span<const Value>(batch.values.data(), batch.size))) return false;
    }
    return true;
  });
  if (!took_all) return false;
  begin_page(leaf);
  end_page();
  return true;
}

void ChunkEncoder::begin_page(const Leaf& leaf) {
  page_.clear();
  // The values of a long row are held, encoded and compressed whole.
  const std::size_t held = (16 * levels_.size()) + bytes_.size();
  if (held > kWorkingBytes / 4) lease_.resize(std::max(lease_.size(), 3 * held));
  if (leaf.repetition > 0) {
    std::vector<std::uint8_t> repetitions(levels_.size());
    std::ranges::transform(levels_, repetitions.begin(), repetition_in);
    std::ranges::transform(levels_, levels_.begin(), definition_in);
    put_levels(page_, repetitions, leaf.repetition);
  }
  put_levels(page_, levels_, leaf.definition);
}

Page ChunkEncoder::end_page(Encoding::type encoding) {
  PageHeader header;
  header.kind = PageKind::DATA;
  header.__isset.data = true;
  header.data.values = static_cast<std::int32_t>(levels_.size());
  header.data.encoding = encoding;
  header.data.definition_encoding = header.data.repetition_encoding = Encoding::RLE;
  facts_.values += header.data.values;
  levels_.clear();
  note_encoding(encoding);
  world_.poll();
  return compressor_.compress(std::move(header), page_, facts_);
}

void ChunkEncoder::note_encoding(Encoding::type encoding) {
  if (std::ranges::count(facts_.encodings, encoding) == 0) facts_.encodings.push_back(encoding);
}

// Returns false, and has emitted nothing, if too many of the values differ.
template <class Value, class Bounds>
bool ChunkEncoder::encode_with(Dictionary<Value>& dictionary, const Leaf& leaf, Bounds bounds) {
  // Numbers are small without a dictionary too.
  const std::uint64_t most_entries = store_.values(leaf.number) / (leaf.type.is_bytes() ? 2 : 4);
  if (most_entries == 0 || leaf.type.kind == LeafType::Kind::kBoolean) return false;
  restart(leaf);
  dictionary.restart(most_entries);
  const std::vector<Value>& entries = dictionary.entries();
  const auto add = [&](std::span<const Value> values) {
    const std::size_t before = indices_.size();
    indices_.resize(before + values.size());
    if (!dictionary.find(values, indices_.data() + before)) return false;
    if (facts_.values > 0 || before >= kSample || indices_.size() < kSample) return true;
    return *std::max_element(indices_.begin(), indices_.begin() + kSample) < kSample - (kSample / 32);
  };
  const auto end_indices = [&] {
    const int width = bits_for(std::max<std::size_t>(entries.size(), 2) - 1);
    page_.push_back(static_cast<char>(width));
    put_runs(page_, indices_, width);
    indices_.clear();
    waiting_.push(end_page(Encoding::RLE_DICTIONARY));
  };
  if (!for_each_page<Value>(leaf, kAnyBytes, add, end_indices)) return false;

  PageHeader header;
  header.kind = PageKind::DICTIONARY;
  header.__isset.dictionary = true;
  header.dictionary.values = static_cast<std::int32_t>(entries.size());
  header.dictionary.encoding = Encoding::PLAIN;
  note_encoding(Encoding::PLAIN);
  page_.clear();
  put_plain(page_, leaf.type, entries);
  Page first = compressor_.compress(std::move(header), page_, facts_);
  facts_.__set_dictionary_offset(0);
  facts_.data_offset = static_cast<std::int64_t>(first.size());
  emit_(std::move(first));
  while (!waiting_.empty()) emit_(waiting_.pop());
  for (const Value value : entries) bounds.add(value);
  bounds.put_into(facts_.statistics);
  return true;
}

void ChunkEncoder::encode_numbers(const Leaf& leaf) {
  constexpr std::size_t kFewestDeltas = 64;
  NumberBounds bounds(leaf.type);
  if (encode_with(numbers_dictionary_, leaf, bounds)) return;
  restart(leaf);
  const bool is_whole = facts_.physical == Physical::INT32 || facts_.physical == Physical::INT64;
  const auto add = [&](std::span<const std::uint64_t> values) {
    numbers_.insert(numbers_.end(), values.begin(), values.end());
    return true;
  };
  for_each_page<std::uint64_t>(leaf, kAnyBytes, add, [&] {
    NumberBounds own(leaf.type);
    for (const std::uint64_t value : numbers_) own.add(value);
    bounds.add(own);
    const bool has_deltas = is_whole && numbers_.size() >= kFewestDeltas && own.range() < kDeltaRange;
    has_deltas ? put_deltas(page_, numbers_) : put_plain(page_, leaf.type, numbers_);
    numbers_.clear();
    emit_(end_page(has_deltas ? Encoding::DELTA_BINARY_PACKED : Encoding::PLAIN));
  });
  bounds.put_into(facts_.statistics);
}

void ChunkEncoder::encode_bytes(const Leaf& leaf) {
  ByteBounds bounds(leaf.type);
  if (encode_with(bytes_dictionary_, leaf, bounds)) return;
  restart(leaf);
  const auto add = [&](std::span<const std::string_view> values) {
    for (const std::string_view value : values) bounds.add(value);
    put_plain(bytes_, leaf.type, values);
    return true;
  };
  for_each_page<std::string_view>(leaf, kBytesInPage, add, [&] {
    page_.append(bytes_);
    bytes_.clear();
    emit_(end_page(Encoding::PLAIN));
  });
  bounds.put_into(facts_.statistics);
}

ChunkFacts ChunkEncoder::encode(const Leaf& leaf) {
  leaf.type.is_bytes() ? encode_bytes(leaf) : encode_numbers(leaf);
  facts_.__isset.statistics = true;
  facts_.statistics.__set_missing(facts_.values - static_cast<std::int64_t>(store_.values(leaf.number)));
  return std::move(facts_);
}

}  // namespace rankfold::parquet::writing

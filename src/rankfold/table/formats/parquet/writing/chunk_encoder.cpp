#include "rankfold/table/formats/parquet/writing/chunk_encoder.h"

#include <algorithm>
#include <bit>

#include "rankfold/table/formats/parquet/writing/packing.h"

namespace rankfold::parquet::writing {
namespace {

// A page ends with the row in which it reaches either.
constexpr std::size_t kEntriesInPage = std::size_t{1} << 17;
constexpr std::size_t kBytesInPage = kMiB;
// What the dictionaries, a page and zstd take, unless a row is very long.
constexpr std::size_t kWorkingBytes = 16 * kMiB;
// If nearly all of this many values differ, a dictionary would not pay.
constexpr std::size_t kSample = std::size_t{1} << 15;

void take_value(const char*& at, std::uint64_t& value) {
  value = load<std::uint64_t>(at);
  at += sizeof value;
}

void take_value(const char*& at, std::string_view& value) {
  value = {at + sizeof(std::uint32_t), load<std::uint32_t>(at)};
  at = value.data() + value.size();
}

void put_plain(std::string& out, LeafType type, std::string_view value) {
  const auto size = static_cast<std::uint32_t>(value.size());
  if (type.kind != LeafType::Kind::kWideDecimal)
    out.append(reinterpret_cast<const char*>(&size), sizeof size);
  out.append(value);
}

void put_plain(std::string& out, LeafType type, std::span<const std::string_view> values) {
  for (const std::string_view value : values) put_plain(out, type, value);
}

void put_plain(std::string& out, LeafType type, std::span<const std::uint64_t> values) {
  if (type.kind == LeafType::Kind::kBoolean) return put_bits(out, values);
  if (width_of(type) == sizeof(std::uint64_t)) {
    out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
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

// Calls add(value), and end_page() once the levels are in the page. Gives up when add() returns false.
template <class Value, class Add, class EndPage>
bool ChunkEncoder::for_each_page(const Leaf& leaf, Add add, EndPage end_page) {
  const std::uint8_t has_value = leaf.definition;
  const bool took_all = store_.read(leaf.number, [&](std::string_view entries) {
    for (const char *at = entries.data(), *const end = at + entries.size(); at != end;) {
      const auto levels = static_cast<std::uint8_t>(*at++);
      if ((levels_.size() >= kEntriesInPage || bytes_.size() >= kBytesInPage) && repetition_in(levels) == 0)
          [[unlikely]] {
        begin_page(leaf);
        end_page();
      }
      levels_.push_back(levels);
      if (definition_in(levels) != has_value) continue;
      Value value{};
      take_value(at, value);
      if (!add(value)) return false;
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
  const auto add = [&](Value value) {
    const std::uint32_t index = dictionary.index_of(value);
    indices_.push_back(index);
    return index != Dictionary<Value>::kFull &&
           (indices_.size() != kSample || facts_.values > 0 || entries.size() < kSample - (kSample / 32));
  };
  const auto end_indices = [&] {
    const int width = bits_for(std::max<std::size_t>(entries.size(), 2) - 1);
    page_.push_back(static_cast<char>(width));
    put_runs(page_, indices_, width);
    indices_.clear();
    waiting_.push(end_page(Encoding::RLE_DICTIONARY));
  };
  if (!for_each_page<Value>(leaf, add, end_indices)) return false;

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
  const auto add = [&](std::uint64_t value) {
    numbers_.push_back(value);
    return true;
  };
  for_each_page<std::uint64_t>(leaf, add, [&] {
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
  const auto add = [&](std::string_view value) {
    bounds.add(value);
    put_plain(bytes_, leaf.type, value);
    return true;
  };
  for_each_page<std::string_view>(leaf, add, [&] {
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

#include "rankfold/table/formats/parquet/pages/values.h"

#include <fmt/core.h>

#include "rankfold/generated/metadata_types.h"
#include "rankfold/text/utf8.h"

namespace rankfold::parquet::reading {
namespace {

// Byte j of value i is at streams[j * length + i].
template <class Width>
void join_streams(const char* __restrict streams, std::size_t length, Width width, std::size_t count,
                  char* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j) out[(i * width) + j] = streams[(j * length) + i];
  }
}

}  // namespace

std::string_view take_counted(std::string_view& bytes) {
  constexpr std::size_t kLength = sizeof(std::uint32_t);
  expect(bytes.size() >= kLength && load<std::uint32_t>(bytes.data()) <= bytes.size() - kLength,
         kTooFewValues);
  const std::string_view counted(bytes.data() + kLength, load<std::uint32_t>(bytes.data()));
  bytes.remove_prefix(kLength + counted.size());
  return counted;
}

void ValueDecoder::start(std::int32_t encoding, std::string_view bytes, std::size_t most) {
  const bool is_boolean = leaf_.physical == Physical::BOOLEAN;
  const bool is_integer = leaf_.physical == Physical::INT32 || leaf_.physical == Physical::INT64;
  const bool has_lengths = leaf_.physical == Physical::BYTES;
  rest_ = bytes;
  usual_size_ = has_lengths ? bytes.size() / std::max<std::size_t>(most, 1) : leaf_.width;
  largest_size_ = has_lengths ? bytes.size() : leaf_.width;
  // A page whose values are all missing may have no bytes, whatever its encoding.
  if (encoding == Encoding::PLAIN_DICTIONARY || encoding == Encoding::RLE_DICTIONARY) {
    method_ = Method::kIndices;
    runs_ = bytes.empty() ? RunDecoder() : RunDecoder(bytes.substr(1), static_cast<std::uint8_t>(bytes[0]));
  } else if (encoding == Encoding::PLAIN && is_boolean) {
    method_ = Method::kBooleans;
    runs_ = RunDecoder::of_packed(bytes, 1);
  } else if (encoding == Encoding::PLAIN) {
    method_ = has_lengths ? Method::kStrings : Method::kFixed;
  } else if (encoding == Encoding::RLE && is_boolean) {
    method_ = Method::kBooleans;
    runs_ = bytes.empty() ? RunDecoder() : RunDecoder(take_counted(bytes), 1);
  } else if (encoding == Encoding::DELTA_BINARY_PACKED && is_integer) {
    method_ = Method::kDeltas;
    deltas_ = DeltaDecoder(bytes, most);
  } else if (encoding == Encoding::DELTA_LENGTH_BYTE_ARRAY && has_lengths) {
    method_ = Method::kLengths;
    largest_size_ = start_lengths(deltas_, most);
  } else if (encoding == Encoding::DELTA_BYTE_ARRAY &&
             (has_lengths || leaf_.physical == Physical::FIXED_BYTES)) {
    method_ = Method::kPrefixes;
    const std::size_t longest_prefix = start_lengths(prefixes_, most);
    usual_size_ = largest_size_ = longest_prefix + start_lengths(deltas_, most);
    last_offset_ = last_size_ = 0;
  } else if (encoding == Encoding::BYTE_STREAM_SPLIT && !has_lengths && !is_boolean) {
    method_ = Method::kStreams;
    expect(bytes.size() % leaf_.width == 0, kTooFewValues);
    position_ = 0;
  } else {
    throw Damage(fmt::format("a page has encoding {}, which rankfold does not know for this type", encoding));
  }
}

// Only reading the lengths shows where they end. Returns the greatest.
std::size_t ValueDecoder::start_lengths(DeltaDecoder& lengths, std::size_t most) {
  lengths = DeltaDecoder(rest_, most);
  DeltaDecoder ahead = lengths;
  std::uint32_t greatest = 0;
  std::array<std::uint32_t, kMostEntries> some{};
  while (const std::size_t count = std::min(ahead.left(), some.size())) {
    ahead.read(some.data(), count);
    greatest = std::max(greatest, *std::max_element(some.data(), some.data() + count));
  }
  rest_ = ahead.rest();
  expect(greatest <= rest_.size(), kTooFewValues);
  return greatest;
}

char* ValueDecoder::room_for(std::size_t bytes) {
  space_.grow(decoded_, bytes);
  return decoded_.data();
}

std::string_view ValueDecoder::take(std::size_t bytes) {
  expect(bytes <= rest_.size(), kTooFewValues);
  rest_.remove_prefix(bytes);
  return {rest_.data() - bytes, bytes};
}

Values ValueDecoder::read(std::size_t count, Scratch& scratch) {
  switch (method_) {
    case Method::kFixed:
      return {.count = count, .fixed = take(count * leaf_.width).data()};
    case Method::kStrings:
      return read_strings(count, scratch);
    case Method::kIndices:
      runs_.read(scratch.numbers.data(), count);
      return {.count = count, .indices = scratch.numbers.data()};
    case Method::kBooleans:
      runs_.read(reinterpret_cast<std::uint32_t*>(room_for(count * leaf_.width)), count);
      return {.count = count, .fixed = decoded_.data()};
    case Method::kDeltas:
      room_for(count * leaf_.width);
      leaf_.width == sizeof(std::uint32_t) ? deltas_.read(decoded_.as<std::uint32_t>().data(), count)
                                           : deltas_.read(decoded_.as<std::uint64_t>().data(), count);
      return {.count = count, .fixed = decoded_.data()};
    case Method::kLengths:
      deltas_.read(scratch.numbers.data(), count);
      for (std::size_t i = 0; i < count; ++i) scratch.strings[i] = take(scratch.numbers[i]);
      return {.count = count, .strings = scratch.strings.data()};
    case Method::kPrefixes:
      return read_prefixed(count, scratch);
    default:
      return read_streams(count);
  }
}

Values ValueDecoder::read_strings(std::size_t count, Scratch& scratch) {
  const char* const start = rest_.data();
  const char* const end = start + rest_.size();
  const char* next = start;
  std::size_t bits_of_lengths = 0;
  for (std::size_t i = 0; i < count; ++i) {
    // The buffer's padding makes this load safe at the end.
    const std::size_t length = load<std::uint32_t>(next);
    expect(sizeof(std::uint32_t) + length <= static_cast<std::size_t>(end - next), kTooFewValues);
    scratch.strings[i] = {next + sizeof(std::uint32_t), length};
    next += sizeof(std::uint32_t) + length;
    bits_of_lengths |= length;
  }
  rest_ = {next, end};
  // Short lengths are ASCII, so one check serves all the strings between them.
  const bool is_utf8 = leaf_.sense == Sense::kText && bits_of_lengths < 0x80 &&
                       find_invalid_utf8({start, next}) == std::string_view::npos;
  return {.count = count, .strings = scratch.strings.data(), .is_utf8 = is_utf8};
}

Values ValueDecoder::read_prefixed(std::size_t count, Scratch& scratch) {
  std::array<std::uint32_t, kMostEntries> shared;  // NOLINT(*-member-init)
  prefixes_.read(shared.data(), count);
  deltas_.read(scratch.numbers.data(), count);
  char* const room = room_for(last_size_ + (count * largest_size_));
  std::memmove(room, room + last_offset_, last_size_);
  std::string_view last(room, last_size_);
  char* const first = room + last_size_;
  char* next = first;
  for (std::size_t i = 0; i < count; ++i) {
    expect(shared[i] <= last.size(), "a value shares more than the one before it has");
    char* const end = copy_bytes(copy_bytes(next, {last.data(), shared[i]}), take(scratch.numbers[i]));
    scratch.strings[i] = last = {std::exchange(next, end), end};
    expect(leaf_.width == 0 || last.size() == leaf_.width, "a value lacks its column's fixed length");
  }
  last_offset_ = static_cast<std::size_t>(last.data() - room);
  last_size_ = last.size();
  return leaf_.width > 0 ? Values{.count = count, .fixed = first}
                         : Values{.count = count, .strings = scratch.strings.data()};
}

Values ValueDecoder::read_streams(std::size_t count) {
  const std::size_t length = rest_.size() / leaf_.width;
  expect(count <= length - position_, kTooFewValues);
  char* const out = room_for(count * leaf_.width);
  const auto join = [&](auto width) { join_streams(rest_.data() + position_, length, width, count, out); };
  if (leaf_.width == 8) {
    join(std::integral_constant<std::size_t, 8>());
  } else if (leaf_.width == 4) {
    join(std::integral_constant<std::size_t, 4>());
  } else {
    join(leaf_.width);
  }
  position_ += count;
  return {.count = count, .fixed = out};
}

}  // namespace rankfold::parquet::reading

// The records by which a sort estimates how its bytes are spread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/record/record.h"

namespace rankfold {

// The start of a record, which stands for `weight` bytes of records like it.
struct Sample {
  std::string bytes;
  std::uint64_t key_size;
  std::uint64_t weight;
};

// What of a record is compared with the bounds of a range. A range of keys never cuts a key.
enum class Compared : std::uint8_t { kWholeRecord, kKey };

// Where a range of records ends; nothing for the last range.
using RangeEnd = std::optional<std::string>;

inline std::string_view compared_part(const Record& framed, Compared compared) {
  return compared == Compared::kKey ? framed.key : framing::joined(framed);
}
inline std::string_view compared_part(const Sample& sample, Compared compared) {
  return std::string_view(sample.bytes)
      .substr(0, compared == Compared::kKey ? sample.key_size : std::string_view::npos);
}

inline std::vector<Sample> compared_parts(std::vector<Sample> samples, Compared compared) {
  for (Sample& sample : samples) sample.bytes.resize(compared_part(sample, compared).size());
  return samples;
}

inline bool holds_whole_key(const Sample& sample) { return sample.key_size <= sample.bytes.size(); }

inline std::size_t sample_bytes(const std::vector<Sample>& samples) {
  std::size_t bytes = 0;
  for (const Sample& sample : samples) bytes += sample.bytes.size();
  return bytes;
}

inline std::uint64_t weight_of(std::span<const Sample> samples) {
  std::uint64_t weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  return weight;
}

}  // namespace rankfold

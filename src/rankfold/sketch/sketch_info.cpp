#include "rankfold/sketch/sketch_info.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/sketch/bloom.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

template <class T>
void require_equal(std::string_view option, T ours, T theirs) {
  if (ours != theirs) {
    throw Error(fmt::format("they were made with {0} {1} and {0} {2}. Make them with the same {0}.", option,
                            ours, theirs));
  }
}

void require_same_column(std::string_view option, std::string_view ours, std::string_view theirs) {
  const auto shown = [](std::string_view column) { return column.empty() ? "(none)" : column; };
  if (folded_column(ours) != folded_column(theirs)) require_equal(option, shown(ours), shown(theirs));
}

}  // namespace

std::string_view sketch_kind_name(SketchKind kind) {
  if (kind == SketchKind::kHyperLogLog) return "HyperLogLog";
  return kind == SketchKind::kCountMin ? "Count-Min" : "Bloom";
}

void SketchInfo::merge(const SketchInfo& other) {
  if (kind != other.kind) {
    throw Error(fmt::format("one holds {} and the other {} sketches. Merge sketches of one kind.",
                            sketch_kind_name(kind), sketch_kind_name(other.kind)));
  }
  if (kind == SketchKind::kCountMin) require_same_column("--key", key, other.key);
  require_same_column("--by", by, other.by);
  require_same_column("--weight", weight, other.weight);
  require_equal("--bits", bits, other.bits);
  require_equal("--width", width, other.width);
  require_equal("--error", error, other.error);
  if (capacity != 0 && other.capacity != 0) require_equal("--capacity", capacity, other.capacity);
  // So that the order of merging leaves no trace.
  key = std::max(key, other.key);
  rows = std::max(rows, other.rows);
  capacity = std::min(capacity, other.capacity);
}

SketchInfo hyperloglog_info(std::string key, std::string by, std::uint64_t bits) {
  return {.kind = SketchKind::kHyperLogLog, .key = std::move(key), .by = std::move(by), .bits = bits};
}

SketchInfo count_min_info(std::vector<std::string> keys, std::string weight, std::uint64_t width,
                          std::uint64_t rows) {
  std::ranges::transform(keys, keys.begin(), folded_column);
  std::ranges::sort(keys);
  if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end()) {
    throw UsageError(fmt::format("--key {} is given twice. Name each column once.", *twice));
  }
  SketchInfo info{.kind = SketchKind::kCountMin, .weight = std::move(weight), .width = width, .rows = rows};
  info.key = fmt::to_string(fmt::join(keys, ","));
  return info;
}

SketchInfo bloom_info(std::string key, std::string by, double error, std::uint64_t capacity) {
  const BloomShape shape = BloomSizer(error).shape_for(capacity);
  return {.kind = SketchKind::kBloom,
          .key = std::move(key),
          .by = std::move(by),
          .hashes = shape.hashes,
          .capacity = capacity,
          .error = error};
}

std::string folded_column(std::string_view name) { return unicode::to_nfc(unicode::to_lower(trim(name))); }

}  // namespace rankfold

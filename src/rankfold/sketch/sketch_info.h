// What a file of sketches says about them, and when two such files can be merged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

enum class SketchKind : std::uint8_t { kHyperLogLog, kCountMin, kBloom };

std::string_view sketch_kind_name(SketchKind kind);

// A parameter that does not apply to the kind is zero or empty.
struct SketchInfo {
  SketchKind kind = SketchKind::kHyperLogLog;
  std::string key{};     // The column whose values were added; for Count-Min, all of them, sorted.
  std::string by{};      // The column whose values name the sketches.
  std::string weight{};  // The column that was added instead of 1.
  std::uint64_t bits = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 0;  // How many heavy hitters are listed.
  std::uint64_t hashes = 0;
  std::uint64_t capacity = 0;  // Zero for Bloom filters that sized themselves.
  double error = 0;

  bool is_grouped() const { return !by.empty(); }

  // Makes this describe the union with `other`. Throws an Error that gives the cause alone if they are
  // unlike.
  void merge(const SketchInfo& other);
};

// `by` and `weight` may be empty. Without a capacity, which is 0, each filter is sized for its own keys.
SketchInfo hyperloglog_info(std::string key, std::string by, std::uint64_t bits);
SketchInfo count_min_info(std::vector<std::string> keys, std::string weight, std::uint64_t width,
                          std::uint64_t rows);
SketchInfo bloom_info(std::string key, std::string by, double error, std::uint64_t capacity);

// A column's name in the form in which tables match it.
std::string folded_column(std::string_view name);

}  // namespace rankfold

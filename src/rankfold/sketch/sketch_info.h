// What a file of sketches says about them, and when two such files can be merged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rankfold {

enum class SketchKind : std::uint8_t { kHyperLogLog, kCountMin, kBloom };

std::string_view sketch_kind_name(SketchKind kind);

// A parameter that does not apply to the kind is zero or empty.
struct SketchInfo {
  SketchKind kind = SketchKind::kHyperLogLog;
  std::string key{};  // The column whose values were added. Count-Min sketches are named by theirs instead.
  std::string by{};   // The column whose values name the sketches.
  std::string weight{};  // The column that was added instead of 1.
  std::uint64_t bits = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 0;  // How many heavy hitters are listed.
  std::uint64_t hashes = 0;
  std::uint64_t capacity = 0;  // Zero for Bloom filters that sized themselves.
  double error = 0;

  // Makes this describe the union with `other`. Throws an Error that gives the cause alone if they are
  // unlike.
  void merge(const SketchInfo& other);
};

}  // namespace rankfold

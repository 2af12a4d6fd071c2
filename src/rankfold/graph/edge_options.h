// What a user says about how edge lists are read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rankfold {

enum class GraphFormat : std::uint8_t {
  kEdges,
  kAdjacency,
  kMatrixMarket,
  kCsv,
  kTsv,
  kJsonl,
  kHdf5,
  kPages
};

// What is not set is worked out for each file. Columns are named by header, or by number from 1.
struct EdgeOptions {
  std::optional<GraphFormat> format;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;  // Of the weights.
  std::optional<bool> header;
  std::string source;
  std::string target;
  std::string weight;
  bool unweighted = false;
  bool undirected = false;
};

}  // namespace rankfold

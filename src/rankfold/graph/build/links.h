// Links between numbered vertices, as they pass from one step of loading to the next.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace rankfold {

struct Link {
  std::uint64_t source;
  std::uint64_t target;
};

// `weights` has one value for each link, or is empty if the graph has no weights.
using LinkSink = std::function<void(std::span<const Link> links, std::span<const double> weights)>;

// Passes on this rank's links, which may be any of the graph's. Collective.
using LinkFeed = std::function<void(const LinkSink&)>;

// All links of a graph.
struct LinkSupply {
  enum class Weights : std::uint8_t { kNone, kAsGiven, kFractions };

  std::uint64_t vertices = 0;
  std::uint64_t links = 0;  // In all, at most.
  Weights weights = Weights::kNone;
  LinkFeed sample;  // A fair sample of the links; called before `all`, and the same each time.
  LinkFeed all;     // Called once.
};

// A run of vertex numbers.
struct VertexRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - first; }
};

// The `index`th of `parts` equal parts of 0 .. count - 1.
inline VertexRange even_part(std::uint64_t count, std::uint64_t index, std::uint64_t parts) {
  const auto start = [&](std::uint64_t part) {
    return (count / parts * part) + (count % parts * part / parts);
  };
  return {start(index), start(index + 1)};
}

}  // namespace rankfold

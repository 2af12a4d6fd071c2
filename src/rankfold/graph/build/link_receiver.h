// Where the readers of a graph put its links and vertices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/graph/build/id_table.h"
#include "rankfold/table/formats/edges/integer_links.h"

namespace rankfold {

// With kBoth, a link between two vertices is two links.
enum class Ways : std::uint8_t { kOne, kBoth };

class LinkReceiver {
 public:
  static constexpr std::size_t kMostLinks = IdTable::kBatch / 2;  // In one call with text ids.

  explicit LinkReceiver(std::uint32_t integer_limit) : integer_limit_(integer_limit) {}
  LinkReceiver(const LinkReceiver&) = delete;
  LinkReceiver& operator=(const LinkReceiver&) = delete;
  virtual ~LinkReceiver() = default;

  // Integer ids below this may be added as numbers. It is the same on all ranks, and grows with their number.
  std::uint32_t integer_limit() const { return integer_limit_; }
  // Whether the job holds all vertices in the memory of its ranks.
  virtual bool needs_vertices_in_memory() const = 0;

  // `weights` is empty or has one for each link.
  virtual void add(std::span<const IntegerLink> integers, std::span<const double> weights, Ways ways) = 0;
  // `ends` is a source, its target, the next source, and so on.
  virtual void add(std::span<const std::string_view> ends, std::span<const double> weights, Ways ways) = 0;
  virtual void add_vertex(std::string_view id) = 0;
  // A link that goes both ways counts once.
  virtual std::uint64_t links_added() const = 0;

 private:
  std::uint32_t integer_limit_;
};

}  // namespace rankfold

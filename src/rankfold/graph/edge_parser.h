// Turns the blocks of one edge list, adjacency list or table into links.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "rankfold/graph/build/link_collector.h"
#include "rankfold/graph/edge_layout.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

class EdgeParser {
 public:
  // Gets each bad row, by where it starts.
  using Reject = std::function<void(const char* row, const BadRecord& cause)>;

  EdgeParser(std::string_view path, EdgeLayout layout, LinkCollector& collector, Reject reject);
  EdgeParser(const EdgeParser&) = delete;
  EdgeParser& operator=(const EdgeParser&) = delete;

  // `lines` are padded, and the last has its line end, of `last_line_end` bytes.
  void parse(std::string_view lines, std::size_t last_line_end);
  // For a table that is not text.
  TableScanner& scanner() { return *scanner_; }

  // Since the last call. Bad rows count, and comments do not.
  std::uint64_t take_row_count() { return std::exchange(rows_, 0); }

  // Of a matrix: 1 if an entry so far lies above the diagonal, plus 2 if one lies below.
  std::uint64_t triangles() const { return triangles_; }

 private:
  void note_entry(std::uint64_t row, std::uint64_t column) {
    triangles_ |= (row < column ? 1U : 0U) | (row > column ? 2U : 0U);
  }
  template <bool kWeighted>
  std::size_t parse_integers(std::string_view lines);
  std::size_t parse_texts(std::string_view lines);
  void parse_row(std::string_view row);
  void parse_edge();
  void parse_adjacency();
  void use_table_rows(const Rows& rows);
  void add(std::string_view source, std::string_view target, double weight);
  void flush();

  EdgeLayout layout_;
  LinkCollector& collector_;
  Reject reject_;
  bool may_be_integers_;
  std::uint64_t rows_ = 0;
  std::uint64_t triangles_ = 0;
  std::vector<std::string_view> fields_;

  // Links that wait for the collector, which looks up several at once.
  std::array<std::string_view, 2 * LinkCollector::kMostLinks> ends_;
  std::array<double, LinkCollector::kMostLinks> weights_{};
  std::size_t waiting_ = 0;

  std::optional<TableQuery> query_;
  RowSink row_sink_;
  std::optional<TableScanner> scanner_;
};

// A finite number that is not negative. Throws BadRecord.
double read_weight(std::string_view text, NumberStyle style = {}, std::string_view noun = "weight");

}  // namespace rankfold

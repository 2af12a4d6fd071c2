// Edge lists, adjacency lists and Matrix Market files. Each link is a row.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "rankfold/table/formats/edges/fields.h"
#include "rankfold/table/formats/format.h"

namespace rankfold {

// What a Matrix Market file promises, and what this rank has found in it. Its vertices are 1 to `size`.
struct MatrixTally {
  std::uint64_t size = 0;
  std::uint64_t promised = 0;
  bool is_symmetric = false;
  std::uint64_t entries = 0;    // Bad ones too.
  std::uint64_t triangles = 0;  // 1 if an entry lies above the diagonal, plus 2 if one lies below.

  void note_place(std::uint64_t row, std::uint64_t column) {
    triangles |= (row < column ? 1U : 0U) | (row > column ? 2U : 0U);
  }
};

// What a list of links says beside its rows.
struct EdgeLayout {
  bool is_undirected = false;
  std::optional<bool> is_weighted{};  // By the third column, if the first line says.
  // The first rows have only numbers for ids, so no id starts with the mark of a comment.
  bool has_numbers_for_ids = false;
  SplitAt split_at = SplitAt::kSeparator;  // An adjacency list may be written as "1: [2, 3]".
  std::uint64_t first_line = 1;            // The number of the first row's.
  std::string doubt{};                     // A warning, if a line that was taken for a link may be a comment.
  std::shared_ptr<MatrixTally> matrix{};
};

// As the width of an edge list: a row needs only the fields that are asked for, and may have any more.
inline constexpr std::size_t kAnyWidth = std::numeric_limits<std::size_t>::max();

inline constexpr std::array<std::string_view, 3> kSourceNames{"source", "from", "src"};
inline constexpr std::array<std::string_view, 3> kTargetNames{"target", "to", "dst"};
// The first column that has one of the `usual` names.
std::optional<std::size_t> find_usual_column(std::span<const std::string> names,
                                             std::span<const std::string_view> usual);

bool is_matrix_line(std::string_view line);
// It also takes the links of CSV and TSV, whose first row must then show whether it is a header.
std::optional<TableLayout> detect_edges(const TableHead& head, std::size_t start,
                                        const TableOptions& options);
// Its columns are source and target. A vertex without links is a row whose target is empty.
std::optional<TableLayout> detect_adjacency(const TableHead& head, std::size_t start,
                                            const TableOptions& options);
// Its columns are source, target and perhaps weight.
std::optional<TableLayout> detect_matrix(const TableHead& head, std::size_t start,
                                         const TableOptions& options);
std::unique_ptr<RecordParser> make_edge_parser(const TableLayout& layout, const ParserRequest& request);

}  // namespace rankfold

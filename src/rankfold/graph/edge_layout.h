// Works out from a file's name and first lines how it lists links.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/separator.h"
#include "rankfold/table/formats/layout.h"

namespace rankfold {

struct EdgeLayout {
  enum class Kind : std::uint8_t { kEmpty, kEdges, kAdjacency, kTable };
  // What a Matrix Market file promises. Its pages are 1 to `size`.
  struct Matrix {
    std::uint64_t size;
    std::uint64_t entries;
    bool is_symmetric;
  };

  Kind kind = Kind::kEmpty;
  std::size_t data_start = 0;  // The bytes of banner and header.
  bool has_header = false;
  bool undirected = false;
  std::optional<Matrix> matrix;

  std::vector<std::string> names;  // Of the columns; numbers if there is no header.
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  bool ignores_extra_fields = false;

  Separator separator;
  std::optional<char> decimal_mark;  // If the user has named it.
  TableLayout table;                 // For kTable, which the table parsers read.
};

inline bool is_comment(std::string_view row) { return row.starts_with('#') || row.starts_with('%'); }

// Returns nothing if it needs a longer head. Throws if the file is ambiguous or is not a graph.
std::optional<EdgeLayout> detect_edge_layout(const TableHead& head, const EdgeOptions& options);

bool is_hdf5_edge_list(std::string_view path, const EdgeOptions& options);
// For a table whose columns are known without a head.
EdgeLayout edge_layout_of(std::string_view path, const TableLayout& table, const EdgeOptions& options);

}  // namespace rankfold

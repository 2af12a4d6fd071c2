// Where a job's sketches go: into a file, if one is named, and into a table of what they say.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/io/output/pending_file.h"
#include "rankfold/sketching/sketch_file.h"
#include "rankfold/table/table.h"

namespace rankfold {

// In the order of their file.
using SketchPieces = Dataset<SketchPiece>;

namespace detail {

// A cache() that Job::together() does not put off, for pieces whose functions refer to what will not last.
template <class Pieces>
SketchPieces cache_now(const Pieces& pieces) {
  SketchPieces cached = pieces.cache();
  pieces.plan().run_pending();
  return cached;
}

}  // namespace detail

// The first column of a table about sketches, which is there only if they are grouped.
struct GroupCell {
  bool is_grouped;
  std::string_view name;

  void write_cells(RowWriter& row) const {
    if (is_grouped) row.text(name);
  }
};
Schema with_group_column(const SketchInfo& info, Schema columns);

class SketchOutput {
 public:
  // Fails at once if the sketches cannot be saved at `path`, so make it after the job's sources and before
  // they are read. An empty path saves nothing.
  SketchOutput(Job& job, SketchInfo info, std::string path);

  const SketchInfo& info() const { return info_; }

  // Saves the sketches, and gives the table of what they say.
  Table table(const SketchPieces& pieces);
  // Likewise, and writes that to the job's output.
  void write(const SketchPieces& pieces) { table(pieces).write(); }

 private:
  void save(const SketchPieces& pieces);

  Job& job_;
  SketchInfo info_;
  std::string path_;
  std::optional<PendingFile> file_;
};

}  // namespace rankfold

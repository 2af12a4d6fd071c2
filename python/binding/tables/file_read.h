// What rankfold.read() describes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binding/parts.h"
#include "rankfold/table/table.h"

namespace rankfold::python {

// As the builder of a LazyTable, it tells a command that the table is simply files. Some commands list and
// read those in their own way.
struct FileRead {
  std::vector<std::string> inputs;
  TableOptions reading{};
  ReadOptions read{};
  bool has_split_size = false;  // Otherwise a command may choose it.
  bool is_cached = false;       // A cache holds all that the files say of a graph.

  Table operator()(Job& job) const {
    job.context().listings.read_as(inputs, read);
    return open_table(job, inputs, reading);
  }

  // With these steps among its options. Nothing for a computed column after a test, since options compute
  // first.
  std::optional<FileRead> with(RowStep::Kind kind, const std::vector<std::string>& texts) const {
    using enum RowStep::Kind;
    if ((kind != kFilter && !reading.filter.empty()) || (kind == kLet && !reading.where.empty()))
      return std::nullopt;
    FileRead more = *this;
    auto& steps =
        kind == kLet ? more.reading.let : (kind == kWhere ? more.reading.where : more.reading.filter);
    steps.insert(steps.end(), texts.begin(), texts.end());
    return more;
  }
};

// Rows that were cached from files. The files may say more, such as that a matrix is symmetric, so the
// commands that read them in their own way still get them.
struct CachedRead {
  LazyTable rows;
  FileRead files;

  Table operator()(Job& job) const { return rows.build(job); }
};

// Null if the table is computed.
inline const FileRead* files_behind(const LazyTable& table) {
  const CachedRead* const kept = table.built_by<CachedRead>();
  return kept != nullptr ? &kept->files : table.built_by<FileRead>();
}

}  // namespace rankfold::python

// The start of a table, for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace rankfold {

class Table;

struct PreviewOptions {
  std::uint64_t rows = 20;
  std::uint64_t width = 40;  // A longer cell is cut. 0 for no limit.
};

// Collective. Lines of aligned columns, the same on every rank. The reading of files ends soon after these
// rows. Control characters are escaped, so a cell cannot command a terminal.
std::string preview(const Table& table, const PreviewOptions& options = {});

}  // namespace rankfold

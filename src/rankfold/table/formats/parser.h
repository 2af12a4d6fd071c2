// What the parser of a text format does: it turns blocks of whole records into rows of the asked-for cells.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"

namespace rankfold {

struct Block;

// The readable bytes that must follow a block.
inline constexpr std::size_t kParserPadding = 64;

// Asks for column `field` of the layout in cell `slot` of each row.
struct CellSource {
  std::size_t field;
  std::size_t slot;
  bool is_typed = false;  // As the column's own type, which table/cell.h describes. Otherwise as its text.
  bool is_named = true;   // Otherwise the job only passes it on, as one of all columns.
};

struct ParserRequest {
  std::vector<CellSource> sources;
  // The sources are meant to be all that the rows hold, so any other value is a bad record.
  bool is_complete = false;
};

class RecordParser {
 public:
  virtual ~RecordParser() = default;

  // Comes before parse(), for a format that needs to know what stands around the text.
  virtual void begin_block(const Block& /*block*/) {}
  // `block` is UTF-8, and comes without its final line end.
  virtual void parse(std::string_view block, RowBatch& batch) = 0;
  // For a deferred field, parse() gives a ticket in place of the cell. This gives the cell, while the batch
  // is drained. It may be asked for the same one again, and may throw BadRecord.
  virtual std::string_view work_out(const CellSource& /*source*/, std::string_view ticket,
                                    RowBatch& /*batch*/) {
    return ticket;
  }

  // Whether any row so far has had this column. Only JSON rows may lack one.
  virtual bool has_seen(std::size_t /*field*/) const { return true; }
};

}  // namespace rankfold

#include "rankfold/table/formats/parquet/reading/ranges.h"

#include <cmath>

#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/parquet/reading/cells.h"

namespace rankfold::parquet::reading {
namespace {

// Whether the cells are in the order of the stored values.
bool keeps_order(const Leaf& leaf) {
  if (leaf.sense == Sense::kDate || leaf.sense == Sense::kTimestamp) return leaf.type != CellType::kText;
  return leaf.sense != Sense::kJulianTimestamp && leaf.sense != Sense::kJson &&
         leaf.sense != Sense::kInterval;
}

// Old writers compared all values as signed numbers or signed bytes.
bool has_signed_order(const Leaf& leaf) {
  return leaf.physical != Physical::BYTES && leaf.physical != Physical::FIXED_BYTES &&
         leaf.sense != Sense::kUnsigned;
}

// A bound may have been cut short, and so be no value of its column.
std::optional<std::string> bound_of(const Leaf& leaf, std::string stored, RowBatch& room) {
  if (leaf.sense == Sense::kBoolean && stored.size() == 1) stored.resize(leaf.width);
  if (leaf.width > 0 && stored.size() != leaf.width) return std::nullopt;
  const std::string_view bytes = stored;
  std::string_view cell;
  std::vector<std::size_t> bad;
  make_cells(
      leaf,
      leaf.width > 0 ? Values{.count = 1, .fixed = stored.data()} : Values{.count = 1, .strings = &bytes},
      CellsAs::kTyped, {&cell}, room, bad);
  if (!bad.empty() || (leaf.type == CellType::kDouble && std::isnan(unpack_double(cell))))
    return std::nullopt;
  return std::string(cell);
}

}  // namespace

CellRange range_of(const Leaf& leaf, const ChunkFacts& chunk, bool is_ordered_by_type, RowBatch& room) {
  const Statistics& stated = chunk.statistics;
  const auto& has = stated.__isset;
  CellRange range{.may_be_missing = leaf.definition > 0 && (!has.missing || stated.missing != 0),
                  .may_have_values = leaf.definition == 0 || !has.missing || stated.missing != chunk.values};
  const bool has_new = has.least && has.greatest && (is_ordered_by_type || has_signed_order(leaf));
  const bool has_old = has.old_least && has.old_greatest && has_signed_order(leaf);
  if (keeps_order(leaf) && (has_new || has_old)) {
    range.least = bound_of(leaf, has_new ? stated.least : stated.old_least, room);
    range.greatest = bound_of(leaf, has_new ? stated.greatest : stated.old_greatest, room);
    room.flush();
  }
  // A writer that let a NaN in compared other values with it too.
  if (leaf.type == CellType::kDouble && (!range.least || !range.greatest))
    return {.may_be_missing = range.may_be_missing, .may_have_values = range.may_have_values};
  // The bounds also serve for the cells' text, which is empty for no bytes.
  if (is_no_bytes(leaf.type, range.least.value_or(""))) range.least.reset();
  return range;
}

}  // namespace rankfold::parquet::reading

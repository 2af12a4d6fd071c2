// A Parquet file as a table: which columns and row groups are read, and what is said when that fails.
#include <fcntl.h>
#include <fmt/core.h>

#include <map>
#include <stdexcept>

#include "rankfold/base/units.h"
#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/formats/parquet/parquet.h"
#include "rankfold/table/formats/parquet/reading/batch_filler.h"
#include "rankfold/table/formats/parquet/reading/file_facts.h"
#include "rankfold/table/formats/parquet/reading/folder_columns.h"
#include "rankfold/table/formats/parquet/reading/ranges.h"
#include "rankfold/text/ascii.h"

namespace rankfold::parquet::reading {
namespace {

constexpr std::string_view kFetchAgain = "Fetch or write the file again.";

[[noreturn]] void refuse_damaged(const std::string& path, const Damage& damage) {
  throw Error(fmt::format("{}: the file is damaged: {}. {}", path, damage.what(), kFetchAgain));
}

class ParquetTable final : public TableFile {
 public:
  ParquetTable(File file, const TableOptions& options, Memory& memory)
      : file_(std::move(file)), facts_(file_, memory), lease_(memory) {
    layout_.format = TableFormat::kParquet;
    for (const Shape& column : columns()) layout_.names.push_back(column.name);
    const std::vector<std::optional<CellType>> stated = StatedTypes(options.types).of(layout_.names);
    for (const Shape& column : columns()) {
      Leaf& leaf = facts_.fields.leaves[column.first_leaf];
      const bool is_flat = column.kind == Shape::Kind::kLeaf;
      if (is_flat && stated[layout_.types.size()] == CellType::kText) leaf.read_as_text();
      layout_.types.push_back(is_flat ? leaf.type : CellType::kNested);
    }
    if (columns().empty()) {
      facts_.group_ends.clear();
    } else {
      add_folder_columns();
    }
  }

  const TableLayout& layout() const override { return layout_; }
  std::uint64_t rows() const override { return facts_.group_ends.empty() ? 0 : facts_.group_ends.back(); }
  // An index takes few bits in the file, but as long to read as a few bytes of text.
  std::uint64_t bytes_per_row() const override {
    return 1 + (facts_.plain_size / std::max<std::uint64_t>(rows(), 1)) + (2 * facts_.fields.leaves.size());
  }
  std::span<const std::uint64_t> group_ends() const override { return facts_.group_ends; }

  void scan(RowRange range, TableScanner& scanner, Memory& memory) override {
    for (range.end = std::min(range.end, rows()); range.first < range.end;) {
      if (!filler_) plan(scanner, memory);
      if (range.first < next_row_ || range.first >= group_end_) open_group(range.first, scanner);
      const std::uint64_t end = std::min(range.end, group_end_);
      if (may_pass_) read_rows(range.first, end, scanner.batch());
      next_row_ = range.first = end;
    }
  }

  std::uint64_t row_of(const char* record) const override { return group_start_ + filler_->row_of(record); }

 private:
  const std::string& path() const { return file_.name(); }
  const std::vector<Shape>& columns() const { return facts_.fields.columns; }
  const std::vector<Leaf>& leaves() const { return facts_.fields.leaves; }
  // The leaves of a column, of which a folder's has none.
  std::pair<std::size_t, std::size_t> leaves_of(std::size_t field) const {
    if (field >= columns().size()) return {};
    return {columns()[field].first_leaf, columns()[field].end_leaf};
  }

  // Polars also keeps such a column in the files.
  void add_folder_columns() {
    for (FolderColumn& column : folder_columns(path())) {
      if (std::ranges::count(layout_.names, column.name) > 0) continue;
      layout_.names.push_back(column.name);
      layout_.types.push_back(CellType::kText);
      folder_texts_.push_back(std::move(column.text));
    }
  }

  void plan(const TableScanner& scanner, Memory& memory) {
    // Each buffer takes a page of the system's, however little it holds.
    constexpr std::size_t kForEachLeaf = 12 * kKiB;
    std::map<std::size_t, WantedColumn> by_field;
    for (std::size_t field = 0; scanner.needs_whole_records() && field < layout_.names.size(); ++field)
      by_field[field].forms.text = true;
    for (const CellSource& source : scanner.sources()) {
      WantedColumn& column = by_field[source.field];
      (source.is_typed ? column.forms.typed : column.forms.text) = true;
      column.sources.insert(source.is_typed ? column.sources.end() : column.sources.begin(), source);
    }
    std::size_t leaf_count = 0;
    std::size_t bytes = 0;
    for (const auto& [field, column] : by_field) {
      const auto [first, end] = leaves_of(field);
      leaf_count += end - first;
      bytes += (end - first) * kForEachLeaf;
      if (first < end && columns()[field].kind != Shape::Kind::kLeaf)
        bytes += nested_column_bytes(end - first);
    }
    memory.require(bytes, fmt::format("{}: reading {}", path(), format_count(leaf_count, "column")));
    lease_.resize(bytes);
    space_ = std::make_unique<Workspace>(file_, facts_.pages_end, memory, leaf_count);
    std::vector<WantedColumn> wanted;
    for (auto& [field, column] : by_field) {
      column.field = field;
      column.name = layout_.names[field];
      column.reader = make_reader(field, column.forms);
      wanted.push_back(std::move(column));
    }
    filler_.emplace(std::move(wanted), scanner, memory);
  }

  std::unique_ptr<ColumnReader> make_reader(std::size_t field, Forms forms) {
    if (field >= columns().size()) return constant_column(folder_texts_[field - columns().size()]);
    const Shape& shape = columns()[field];
    return shape.kind == Shape::Kind::kLeaf ? flat_column(leaves()[shape.first_leaf], forms, *space_)
                                            : nested_column(shape, leaves(), *space_);
  }

  void open_group(std::uint64_t row, const TableScanner& scanner) {
    const auto end = std::ranges::upper_bound(facts_.group_ends, row);
    next_row_ = group_start_ = end == facts_.group_ends.begin() ? 0 : end[-1];
    group_end_ = *end;
    try {
      RowGroup group;
      facts_.read_group(file_, static_cast<std::size_t>(end - facts_.group_ends.begin()), group);
      may_pass_ = scanner.may_pass([&](std::size_t field) { return range_in(group, field); });
      if (may_pass_) open_chunks(group);
    } catch (const Damage& damage) {
      refuse_damaged(path(), damage);
    }
  }

  CellRange range_in(const RowGroup& group, std::size_t field) const {
    if (field >= layout_.names.size()) return {};
    if (field >= columns().size()) {
      const std::optional<std::string>& text = folder_texts_[field - columns().size()];
      return {.least = text, .greatest = text, .may_be_missing = !text, .may_have_values = text.has_value()};
    }
    const std::size_t leaf = columns()[field].first_leaf;
    if (columns()[field].kind != Shape::Kind::kLeaf) return {};
    return range_of(leaves()[leaf], group.chunks[leaf].facts,
                    !facts_.is_ordered_by_type.empty() && facts_.is_ordered_by_type[leaf], space_->room);
  }

  void open_chunks(const RowGroup& group) {
    chunks_.clear();
    for (const WantedColumn& column : filler_->columns()) {
      const auto [first, end] = leaves_of(column.field);
      for (std::size_t leaf = first; leaf < end; ++leaf)
        chunks_.push_back(place_of(group.chunks[leaf], column.name));
      column.reader->open(std::span(chunks_).last(end - first), group_end_ - group_start_);
    }
  }

  ChunkPlace place_of(const Chunk& chunk, std::string_view column) const {
    const auto refuse = [&](std::string_view cause, std::string_view way_out) {
      throw Error(fmt::format("{}: column {} {}. {}, or name the other columns, as with select --columns.",
                              path(), excerpt(column), cause, way_out));
    };
    if (chunk.__isset.encryption)
      refuse("is encrypted, and rankfold does not read encrypted Parquet", "Write it without encryption");
    if (!chunk.other_file.empty()) refuse("is kept in another file", "Read that file");
    expect(chunk.__isset.facts, "a column of a row group is not described");
    const ChunkFacts& facts = chunk.facts;
    const std::int32_t codec = code_of(facts.codec);
    if (!Codecs::has(codec)) {
      refuse(fmt::format("is compressed with {}, which rankfold does not read",
                         codec == Codec::LZO ? "LZO" : fmt::format("codec {}", codec)),
             "Write it with snappy or zstd");
    }
    // Some writers give 0 for a dictionary that there is not.
    const bool starts_with_dictionary =
        facts.dictionary_offset > 0 && facts.dictionary_offset < facts.data_offset;
    const std::int64_t offset = starts_with_dictionary ? facts.dictionary_offset : facts.data_offset;
    expect(offset > 0 && facts.plain_size >= 0, "a column lies outside the file");
    return {static_cast<std::uint64_t>(offset), static_cast<std::uint64_t>(facts.values),
            static_cast<std::uint64_t>(facts.plain_size), codec};
  }

  void read_rows(std::uint64_t first, std::uint64_t end, RowBatch& batch) {
    try {
      try {
        if (first > next_row_) filler_->skip(first - next_row_);
        filler_->pass_on(first - group_start_, end - group_start_, batch);
      } catch (const Shortage& shortage) {
        refuse_pages(shortage.bytes);
      }
    } catch (const Damage& damage) {
      throw Error(fmt::format("{}: column {} is damaged within rows {} to {}: {}. {}", path(),
                              excerpt(filler_->current()->name), group_start_ + 1, group_end_, damage.what(),
                              kFetchAgain));
    } catch (const LongRow& row) {
      throw Error(fmt::format("{}:{}: a row {}", path(), group_start_ + row.row + 1,
                              space_->memory.record_refusal(row.bytes)));
    }
  }

  // Names a budget for the largest pages of the whole group, and for somewhat larger ones in other groups.
  [[noreturn]] void refuse_pages(std::size_t so_far) const {
    std::size_t bytes = 0;
    std::size_t largest_stored = 0;
    const ChunkPlace* chunk = chunks_.data();
    for (const WantedColumn& column : filler_->columns()) {
      const auto [first, end] = leaves_of(column.field);
      for (std::size_t leaf = first; leaf < end; ++leaf)
        bytes += LeafReader::bytes_for(leaves()[leaf], column.forms, {*space_, *chunk++}, largest_stored);
    }
    bytes = std::max(bytes + largest_stored, so_far);
    space_->memory.require(bytes + (bytes / 4),
                           fmt::format("{}: reading a page of each of {}", path(),
                                       format_count(filler_->columns().size(), "column")));
    throw std::logic_error("a shortage is within the budget");
  }

  File file_;
  FileFacts facts_;
  TableLayout layout_;
  std::vector<std::optional<std::string>> folder_texts_;  // For the layout's last columns.
  Lease lease_;
  std::unique_ptr<Workspace> space_;
  std::optional<BatchFiller> filler_;
  // The current row group.
  std::uint64_t group_start_ = 0;
  std::uint64_t group_end_ = 0;
  std::uint64_t next_row_ = 0;
  bool may_pass_ = false;
  std::vector<ChunkPlace> chunks_;  // Of the wanted leaves.
};

}  // namespace
}  // namespace rankfold::parquet::reading

namespace rankfold {

std::unique_ptr<TableFile> open_parquet_table(const std::string& path, const TableOptions& options,
                                              Memory& memory) {
  try {
    return std::make_unique<parquet::reading::ParquetTable>(File(path, O_RDONLY), options, memory);
  } catch (const parquet::reading::Damage& damage) {
    parquet::reading::refuse_damaged(path, damage);
  }
}

}  // namespace rankfold

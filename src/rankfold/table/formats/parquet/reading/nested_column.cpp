// Puts the leaves of a list or a map together again, as JSON.
#include <deque>

#include "rankfold/table/formats/parquet/reading/column_reader.h"
#include "rankfold/table/formats/parquet/reading/json_text.h"

namespace rankfold::parquet::reading {
namespace {

constexpr const char* kLevelsDisagree = "the levels of a list do not fit together";

// One leaf's entries, one at a time.
class Cursor {
 public:
  Cursor(const Leaf& leaf, Workspace& space) : reader_(leaf, {.typed = true}, space) {}

  const Leaf& leaf() const { return reader_.leaf(); }
  void open(const ChunkPlace& chunk) {
    reader_.open(chunk);
    entries_ = {};
    entry_ = 0;
  }
  bool has_entry() {
    if (entry_ < entries_.count) return true;
    const std::size_t count = reader_.ready();
    entries_ = count > 0 ? reader_.read(count, scratch_) : Entries();
    entry_ = value_ = 0;
    return count > 0;
  }

  // The rest need an entry.
  std::uint32_t repetition() const { return entries_.repetitions[entry_]; }
  std::uint32_t definition() const {
    return entries_.definitions != nullptr ? entries_.definitions[entry_] : leaf().definition;
  }
  void advance() {
    value_ += definition() == leaf().definition ? 1U : 0U;
    ++entry_;
  }
  // Nothing for a bad value.
  std::optional<std::string_view> cell(RowBatch& room) const {
    std::string_view cell;
    std::vector<std::size_t> bad;
    reader_.make(entries_.values.only(value_, leaf().width), CellsAs::kTyped, {&cell}, room, bad);
    return bad.empty() ? std::optional(cell) : std::nullopt;
  }

  // A row may go on in the next page, so only the levels tell where one starts.
  void skip(std::uint64_t rows) {
    for (; has_entry(); advance()) {
      if (repetition() == 0 && rows-- == 0) return;
    }
    expect(rows == 0, kTooFewValues);
  }

 private:
  LeafReader reader_;
  Scratch scratch_{};
  Entries entries_;
  std::size_t entry_ = 0;
  std::size_t value_ = 0;
};

// It writes rows ahead, since only that shows how many fit in a batch.
class NestedColumn final : public ColumnReader {
 public:
  NestedColumn(const Shape& shape, std::span<const Leaf> all_leaves, Workspace& space)
      : shape_(shape), space_(space), longest_row_(space.memory.longest_record()), text_(space.memory) {
    for (std::size_t leaf = shape.first_leaf; leaf < shape.end_leaf; ++leaf)
      cursors_.emplace_back(all_leaves[leaf], space);
  }

  void open(std::span<const ChunkPlace> chunks, std::uint64_t rows) override {
    for (std::size_t i = 0; i < chunks.size(); ++i) cursors_[i].open(chunks[i]);
    group_rows_ = rows;
    next_row_ = 0;
    rows_.clear();
    first_ = end_ = 0;
  }

  void skip(std::uint64_t rows) override {
    const std::size_t written = std::min<std::uint64_t>(rows, rows_.size() - end_);
    end_ += written;
    if (rows == written) return;
    for (Cursor& cursor : cursors_) cursor.skip(rows - written);
    next_row_ += rows - written;
  }

  std::size_t ready() override {
    if (end_ == rows_.size()) write_rows();
    return rows_.size() - end_;
  }
  std::size_t longest() const override { return size_; }
  void read(std::size_t rows) override { first_ = std::exchange(end_, end_ + rows); }

  CellDictionary fill(CellsAs /*form*/, CellColumn out, RowBatch& /*room*/,
                      std::vector<BadRow>& bad) override {
    for (std::size_t i = 0; i < end_ - first_; ++i) {
      const Written& row = rows_[first_ + i];
      out[i] = {text_.data() + row.start, row.size};
      if (row.bad_leaf != nullptr) bad.push_back({i, row.bad_leaf});
    }
    return {};
  }

 private:
  struct Written {
    std::size_t start = 0;
    std::size_t size = 0;  // It counts on when the row is too long to be kept.
    const Leaf* bad_leaf = nullptr;
  };

  Cursor& cursor_of(std::size_t leaf) { return cursors_[leaf - shape_.first_leaf]; }

  // The cursor of a leaf whose next entry must have this repetition level.
  Cursor& entry_of(std::size_t leaf, std::uint32_t repetition) {
    Cursor& cursor = cursor_of(leaf);
    expect(cursor.has_entry() && cursor.repetition() == repetition, kLevelsDisagree);
    return cursor;
  }

  void write_rows() {
    rows_.clear();
    first_ = end_ = size_ = 0;
    space_.fit(text_, space_.share / 4);
    do {
      row_ = {.start = size_};
      if (!pass_if_below(shape_, 0, shape_.definition)) write_present(shape_, 0);
      if (row_.size > longest_row_) throw LongRow(next_row_, row_.size);
      rows_.push_back(row_);
    } while (++next_row_ < group_rows_ && rows_.size() < kMostEntries && size_ < space_.share);
    for (Cursor& cursor : cursors_)
      expect(
          cursor.has_entry() ? next_row_ < group_rows_ && cursor.repetition() == 0 : next_row_ == group_rows_,
          kLevelsDisagree);
  }

  void put(std::string_view text) {
    // A row that is too long is measured, up to a point, so that the refusal can name a budget.
    if (row_.size += text.size(); row_.size > longest_row_) {
      if (row_.size > 16 * longest_row_) throw LongRow(next_row_, row_.size);
      return;
    }
    space_.grow(text_, size_ + text.size());
    copy_bytes(text_.data() + size_, text);
    size_ += text.size();
  }

  // What is null or empty has one entry in each of its leaves.
  bool pass_if_below(const Shape& shape, std::uint32_t repetition, std::uint32_t definition) {
    if (entry_of(shape.first_leaf, repetition).definition() >= definition) return false;
    for (std::size_t leaf = shape.first_leaf; leaf < shape.end_leaf; ++leaf) {
      Cursor& cursor = entry_of(leaf, repetition);
      expect(cursor.definition() < definition, kLevelsDisagree);
      cursor.advance();
    }
    return true;
  }

  void write(const Shape& shape, std::uint32_t repetition) {
    pass_if_below(shape, repetition, shape.definition) ? put("null") : write_present(shape, repetition);
  }

  void write_present(const Shape& shape, std::uint32_t repetition) {
    if (shape.kind == Shape::Kind::kLeaf) return write_value(cursor_of(shape.first_leaf));
    put(shape.kind == Shape::Kind::kList ? "[" : "{");
    if (shape.kind == Shape::Kind::kStruct) {
      write_members(shape, repetition);
    } else if (!pass_if_below(shape, repetition, shape.definition + 1)) {
      write_items(shape, repetition);
    }
    put(shape.kind == Shape::Kind::kList ? "]" : "}");
  }

  void write_members(const Shape& shape, std::uint32_t repetition) {
    for (const Shape& member : shape.children) {
      if (&member != shape.children.data()) put(",");
      put_cell(CellType::kText, member.name);
      put(":");
      write(member, repetition);
    }
  }

  void write_items(const Shape& shape, std::uint32_t repetition) {
    for (Cursor& first = cursor_of(shape.first_leaf);; repetition = shape.repetition) {
      if (shape.kind == Shape::Kind::kMap) write_key(shape.children.front(), repetition);
      write(shape.children.back(), repetition);
      if (!first.has_entry() || first.repetition() != shape.repetition) return;
      put(",");
    }
  }

  // JSON's keys are strings, so any other key is put in quotes.
  void write_key(const Shape& shape, std::uint32_t repetition) {
    const std::size_t start = size_;
    write(shape, repetition);
    if (row_.size <= longest_row_ && text_.data()[start] != '"') {
      const std::string_view key = space_.room.keep({text_.data() + start, size_ - start});
      size_ = start;
      row_.size -= key.size();
      put_cell(CellType::kText, key);
    }
    put(":");
  }

  void write_value(Cursor& cursor) {
    const std::optional<std::string_view> cell = cursor.cell(space_.room);
    if (!cell && row_.bad_leaf == nullptr) row_.bad_leaf = &cursor.leaf();
    put_cell(cursor.leaf().type, cell.value_or(""));
    cursor.advance();
  }

  void put_cell(CellType type, std::string_view cell) {
    put(cell.size() > longest_row_ ? cell : json_item(type, cell, space_.room));
    space_.room.flush();
  }

  const Shape& shape_;
  Workspace& space_;
  std::size_t longest_row_;
  std::deque<Cursor> cursors_;
  std::uint64_t group_rows_ = 0;
  std::uint64_t next_row_ = 0;  // The next to be written.
  Buffer text_;
  std::size_t size_ = 0;
  Written row_;
  std::vector<Written> rows_;
  // Those of `rows_` that were read last.
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> nested_column(const Shape& shape, std::span<const Leaf> all_leaves,
                                            Workspace& space) {
  return std::make_unique<NestedColumn>(shape, all_leaves, space);
}

std::size_t nested_column_bytes(std::size_t leaves) {
  // The first pages of its text, and the places of a batch's rows in it.
  constexpr std::size_t kForColumn = 16 * kKiB;
  return kForColumn + (leaves * sizeof(Cursor));
}

}  // namespace rankfold::parquet::reading

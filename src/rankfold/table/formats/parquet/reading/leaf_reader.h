// Reads the entries of one leaf in order, holding one page and the chunk's dictionary.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "rankfold/table/formats/parquet/pages/pages.h"
#include "rankfold/table/formats/parquet/reading/dictionary.h"

namespace rankfold::parquet::reading {

// In which ways a column's cells are asked for.
struct Forms {
  bool text = false;
  bool typed = false;
};

struct Entries {
  std::size_t count = 0;
  const std::uint32_t* definitions = nullptr;  // Null if every entry has a value.
  const std::uint32_t* repetitions = nullptr;  // Null outside lists.
  Values values{};
};

// Its functions throw Damage and Shortage.
class LeafReader {
 public:
  LeafReader(const Leaf& leaf, Forms forms, Workspace& space);

  const Leaf& leaf() const { return leaf_; }
  void open(const ChunkPlace& chunk);
  // How many entries read() can give at once, which is 0 only at the chunk's end. It may replace the page,
  // and with it the cells so far.
  std::size_t ready() {
    if (left_ == 0) next_page(0);
    return std::min(left_, most_);
  }
  // A bound on the cells of those entries.
  std::size_t longest() const { return longest_; }
  // The result lasts as long as `scratch`.
  Entries read(std::size_t count, Scratch& scratch);
  // Reads only the headers of pages that it passes whole.
  void skip(std::uint64_t count);

  // As make_cells(), for what read() gave. Returns the dictionary that the cells are of, or null.
  const Dictionary* make(const Values& values, CellsAs form, CellColumn out, RowBatch& room,
                         std::vector<std::size_t>& bad) const;

  // About the most that it holds for this chunk.
  static std::size_t bytes_for(const Leaf& leaf, Forms forms, PageReader pages, std::size_t& largest_stored);

 private:
  std::uint64_t next_page(std::uint64_t to_pass);
  void load_dictionary(std::string_view bytes, std::size_t count);
  void start_page(const PageFacts& page);

  const Leaf& leaf_;
  Workspace& space_;
  PageReader pages_;
  Buffer page_;
  std::array<std::optional<Dictionary>, 2> dictionaries_;  // Of text, and typed.
  std::optional<std::size_t> dictionary_size_;
  // The current page.
  std::size_t left_ = 0;
  std::size_t most_ = 0;
  std::size_t longest_ = 0;
  RunDecoder repetitions_;
  RunDecoder definitions_;
  ValueDecoder values_;
};

}  // namespace rankfold::parquet::reading

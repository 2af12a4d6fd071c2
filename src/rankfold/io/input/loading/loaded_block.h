// What the loaders of splits and of streams share: the search for a block's end, and its heading.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "rankfold/io/input/framing.h"

namespace rankfold {

// Read past a block's least end at once, so that most blocks need a single read.
inline constexpr std::size_t kBlockOverlap = 4 * kKiB;

// Null where there is none. Any number of blocks may stand under one heading.
using Heading = std::shared_ptr<const Page>;

// The text of `block` lies in `page`. It may be empty, and has not been checked.
struct LoadedBlock {
  Page page;
  Block block;
  Heading heading = nullptr;
};

// Makes room for `count` more bytes and a final line end.
void reserve_text(PagePool& pool, Page& page, std::size_t count);

inline bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Finds the end of the record that crosses `cutter`'s place, reading on through `read_more`.
// Without a cut the text has ended, maybe within quotes, which the parser
// reports; or the record is too long.
std::optional<Cut> find_block_end(const Inputs& inputs, RecordCutter cutter, const Page& page, Supply supply,
                                  const std::function<Supply(std::size_t)>& read_more);

// Gives `block` the part of `text` that lies before `cut`, or all of it.
void end_block(Block& block, std::string_view text, std::optional<Cut> cut, const FileLayout& layout);

// Throws if a record of `block` is too long. `read_past` gives the bytes after it, for measuring one that
// is unfinished, and is empty if none is.
void check_record_lengths(const LoaderContext& context, const RecordCutter& cutter, const Block& block,
                          const std::function<std::size_t(std::span<char>)>& read_past);

// As text.rfind(mark), but at vector speed.
std::size_t find_last(std::string_view text, std::string_view mark);
// The last heading among the whole records in `text`, or nothing.
std::string_view last_heading(const Outline& outline, std::string_view text);
// The heading that applies after `text`, if `before` did at its start. `outline` may be null.
Heading heading_after(PagePool& pool, const Outline* outline, std::string_view text, Heading before);

}  // namespace rankfold

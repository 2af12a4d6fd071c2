// Cuts a stream of text into blocks. The stream is a whole file's, or a stretch of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "rankfold/io/input/loading/loaded_block.h"
#include "rankfold/io/input/splits.h"

namespace rankfold {

// What a stretch of a file's text leaves to the next.
struct Leftover {
  Page text;  // From the start of a record to the stretch's end.
  Heading heading = nullptr;
  std::uint64_t line = 1;     // On which `text` starts.
  bool is_file_start = true;  // Then `text` still has the BOM and the header.
};

class StreamLoader {
 public:
  struct Stretch {
    std::unique_ptr<ByteStream> text;
    // Opens the file's text after the stretch, to measure a record that is too long. Empty at the file's end.
    std::function<std::unique_ptr<ByteStream>()> open_rest;
  };

  // For a whole file.
  StreamLoader(const LoaderContext& context, const Split& split);
  // The first block is short. Where it ends depends on `before` only through the quoting, so the later
  // blocks can be cut before that is known.
  StreamLoader(const LoaderContext& context, const Split& split, Stretch stretch, Leftover before);

  // The last block is the one whose segment says so.
  LoadedBlock next();
  std::uint64_t parts_given() const { return part_; }
  std::uint64_t raw_offset() const { return stream_->raw_offset(); }
  // After the last block.
  Leftover take_leftover() { return {std::move(page_), std::move(heading_), line_, is_file_start_}; }

  // For a loader that was started without its leftover, and has given several blocks, of which `first` is
  // the first. Returns whether they end where they should. If so, puts `before` in front of `first`, and
  // mend() corrects each later block that was given.
  bool join(const Leftover& before, LoadedBlock& first);
  void mend(LoadedBlock& loaded) const;

 private:
  std::size_t first_block_size() const;
  RecordCutter cutter(std::string_view text, std::size_t from) const;
  void pass_header();
  void read_more(std::size_t count);
  std::size_t read_past(std::span<char> to);
  Supply supply() const;
  Cut late_cut() const;
  Page take_front(std::size_t count);

  LoaderContext context_;
  Split split_;
  FileLayout layout_;
  TextFilter filter_ = nullptr;
  std::unique_ptr<ByteStream> stream_;
  std::function<std::unique_ptr<ByteStream>()> open_rest_;
  std::unique_ptr<ByteStream> rest_;
  Page page_;
  Heading heading_;
  std::uint64_t line_ = 1;
  bool is_file_start_ = true;
  std::size_t wanted_;  // The least size of the next block.
  bool ended_ = false;
  char last_byte_ = '\n';
  std::uint64_t part_ = 0;
  // What join() has found to come before the second block.
  std::uint64_t joined_lines_ = 0;
  Heading joined_heading_;
};

}  // namespace rankfold

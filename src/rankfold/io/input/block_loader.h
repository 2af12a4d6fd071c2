// Loads splits and streams into pages that end where a record does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "rankfold/base/pages.h"
#include "rankfold/io/input/block.h"
#include "rankfold/io/input/outline.h"
#include "rankfold/io/input/record_cutter.h"
#include "rankfold/io/input/splits.h"

namespace rankfold {

struct FileLayout {
  const Quoting* quoting =
      nullptr;                   // Null where every separator ends a record. Valid while the input is read.
  std::uint64_t data_start = 0;  // The bytes to pass over, after the BOM: whole lines, such as a header.
  const Outline* outline = nullptr;  // Null where records end at separators.
};

// How a format's records are told apart.
struct Framing {
  // Empty for lines.
  SeparatorLength separator_length;
  // Empty where no file has a header or quoting. Called on each rank that touches the file, maybe often.
  std::function<FileLayout(std::size_t file)> layout;
  // Empty where no file needs a filter. A file that has one is read as a stream.
  std::function<TextFilter(std::size_t file)> filter;
  const char* record_noun = "line";

  FileLayout layout_of(std::size_t file) const { return layout ? layout(file) : FileLayout{}; }
  TextFilter filter_of(std::size_t file) const { return filter ? filter(file) : nullptr; }
  // For the text of a file that has this filter, or null.
  const SeparatorLength& separators_after(TextFilter text_filter) const;
};

// The text of `block` lies in `page`. It may be empty, and has not been checked.
struct LoadedBlock {
  Page page;
  Block block;
};

struct LoaderContext {
  PagePool& pool;
  const Inputs& inputs;
  const Framing& framing;
  BadRecords& bad_records;
};

// A record belongs to the split in which the separator before it starts.
class SplitLoader {
 public:
  explicit SplitLoader(const LoaderContext& context) : context_(context) {}

  // Whether the quoting state at the start of the split comes from earlier ones.
  bool depends_on_state(const Split& split);
  // Drops the end of the previous split's last record, and reads on to the end of this one's. Moves `state`
  // from the split's start to its end.
  LoadedBlock load(const Split& split, Quoting::State& state);
  // After load(): has the system fetch the next bytes of that file, up to `end`.
  void read_ahead(const Split& split, std::uint64_t end);
  // What the splits from `first` to `last` do to the quoting state.
  Transitions transitions(const Split& first, const Split& last, World& world);

 private:
  void open(std::size_t file);
  std::uint64_t file_size() const { return context_.inputs.files()[file_number_].size; }
  bool read_more(Page& page, std::uint64_t begin, std::size_t count);

  LoaderContext context_;
  std::size_t file_number_ = 0;
  File file_;
  FileLayout layout_;
  std::uint64_t origin_ = 0;      // Where the first record starts.
  std::uint64_t fetched_to_ = 0;  // How far read_ahead() has asked.
};

class StreamLoader {
 public:
  StreamLoader(const LoaderContext& context, const Split& split);

  // The last block is the one whose segment says so.
  LoadedBlock next();
  std::uint64_t parts_given() const { return part_; }
  std::uint64_t raw_offset() const { return stream_->raw_offset(); }

 private:
  void read_more(std::size_t count);
  void take_front(std::size_t count, LoadedBlock& loaded);

  LoaderContext context_;
  Split split_;
  FileLayout layout_;
  TextFilter filter_;
  std::unique_ptr<ByteStream> stream_;
  Page page_;
  bool ended_ = false;
  char last_byte_ = '\n';
  std::uint64_t part_ = 0;
  std::uint64_t line_ = 1;
};

}  // namespace rankfold

// Loads splits and streams into pages that end where a record does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "rankfold/base/pages.h"
#include "rankfold/io/block.h"
#include "rankfold/io/record_cutter.h"
#include "rankfold/io/split_queue.h"

namespace rankfold {

struct FileLayout {
  const Quoting* quoting =
      nullptr;                   // Null where every separator ends a record. Valid while the input is read.
  std::uint64_t data_start = 0;  // The bytes to pass over, after the BOM: whole lines, such as a header.
};

// How a format's records are told apart.
struct Framing {
  // Empty for lines.
  SeparatorLength separator_length;
  // Empty where no file has a header or quoting. Called on each rank that touches the file, maybe often.
  std::function<FileLayout(std::size_t file)> layout;
  const char* record_noun = "line";

  FileLayout layout_of(std::size_t file) const { return layout ? layout(file) : FileLayout{}; }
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
  // A split's own bytes, and a few more.
  struct Bytes {
    Split split;
    Page page;
    std::uint64_t begin = 0;   // Where the page starts in the file.
    std::size_t own_size = 0;  // How much of it lies in the split.
    bool is_first = false;     // It starts with the file's first record.
    bool is_chained = false;   // Its file has quoting and other splits.
    // Byte i is the quoting state at the end of the split, given state i at its start.
    std::uint64_t transitions = 0;
  };

  explicit SplitLoader(const LoaderContext& context) : context_(context) {}

  Bytes load(const Split& split);
  // Drops the end of the previous split's last record, and reads on to the end of this one's.
  LoadedBlock complete(Bytes bytes, Quoting::State state);

 private:
  void open(std::size_t file);
  bool read_more(Bytes& bytes, std::size_t count);

  LoaderContext context_;
  std::size_t file_number_ = 0;
  File file_;
  FileLayout layout_;
  std::uint64_t origin_ = 0;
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
  std::unique_ptr<ByteStream> stream_;
  Page page_;
  bool ended_ = false;
  char last_byte_ = '\n';
  std::uint64_t part_ = 0;
  std::uint64_t line_ = 1;
};

}  // namespace rankfold

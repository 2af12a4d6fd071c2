// The files that a job reads: their list, and their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/file.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/input/byte_stream.h"
#include "rankfold/io/input/listing.h"

namespace rankfold {

struct ReadOptions {
  std::string encoding;  // Empty for UTF-8.
  bool skip_bad = false;
  std::uint64_t max_record = 64 * kMiB;
  std::uint64_t split_size = kMiB;

  // Differs whenever the options do. Checkpoints depend on it.
  std::string describe() const;

  bool operator==(const ReadOptions&) const = default;
};

class Inputs {
 public:
  using FolderFilter = Listing::FolderFilter;

  // Collective. Listing says what `names` may be.
  Inputs(World& world, Memory& memory, const std::vector<std::string>& names, ReadOptions options,
         const FolderFilter& filter = {});

  const std::vector<InputFile>& files() const { return listing_.files(); }
  bool has_pipe() const { return listing_.has_pipe(); }
  // On the root: whether `path` leads to one of the files.
  bool includes(const std::string& path) const { return listing_.includes(path); }
  // As in "a.csv and 2 more files".
  std::string describe() const;
  const ReadOptions& options() const { return options_; }
  Memory& memory() const { return *memory_; }
  // The lesser of what --max-record and the budget allow.
  std::uint64_t longest_record() const;
  // Follows "a line" or the like, for one of `length` bytes that is longer than that. `advice` is for one
  // that is beyond --max-record.
  std::string record_refusal(std::uint64_t length, std::string_view advice) const;
  // Whether the file can be read only from its start, by one rank.
  bool is_stream(std::size_t file) const;

  // The first `size` bytes of text, decompressed, in UTF-8 (unchecked) and without BOM; fewer where the
  // file ends, or where a pipe's copied bytes do. Any rank may call it. With a filter, each record is a line.
  std::string head(std::size_t file, std::size_t size, TextFilter filter = nullptr) const;
  // For a head of `size` bytes that held too few whole rows: the size to try next. Refuses the file once two
  // of the longest records would have fitted.
  std::size_t larger_head(std::size_t file, std::size_t size, TextFilter filter) const;
  // The whole text, likewise, but with its BOM.
  std::unique_ptr<ByteStream> open_stream(std::size_t file, TextFilter filter = nullptr) const;
  // The raw bytes of a file that is not a pipe.
  File open(std::size_t file) const;
  // Throws if an open file is not as it was listed.
  void check_unchanged(std::size_t file, const File& opened) const;

 private:
  std::unique_ptr<ByteStream> decoded(std::size_t file, std::unique_ptr<ByteStream> raw,
                                      TextFilter filter) const;

  Memory* memory_;
  ReadOptions options_;
  Listing listing_;
};

// Throws if `head` starts a well-known kind of file that is not text.
void refuse_binary(const std::string& name, std::string_view head);

// The length of the byte order mark at the start of `text`, or 0.
inline std::size_t bom_length(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

}  // namespace rankfold

// The files that a job reads: listed once by the root, and the same on every rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/file.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/byte_stream.h"

namespace rankfold {

struct ReadOptions {
  std::string encoding;  // Empty for UTF-8.
  bool skip_bad = false;
  std::uint64_t max_record = 64 * kMiB;
  std::uint64_t split_size = kMiB;
};

struct InputFile {
  std::string path;  // "-" for standard input.
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // In nanoseconds.
  std::uint64_t device = 0;   // As the root sees it.
  std::uint64_t inode = 0;
  // Only the root can read a pipe, and only once. Every rank has a copy of its first bytes.
  bool is_pipe = false;
  std::string pipe_head;

  // For messages.
  std::string name() const { return path == "-" ? "standard input" : path; }
};

class Inputs {
 public:
  // Removes the unwanted ones from all the files in a named folder.
  using FolderFilter = std::function<void(std::vector<InputFile>& files)>;

  // Collective. `names` are files, folders, globs or "-". A folder's files and a glob's matches come in the
  // order of their paths' bytes.
  Inputs(World& world, const std::vector<std::string>& names, ReadOptions options,
         const FolderFilter& filter = {});

  const std::vector<InputFile>& files() const { return files_; }
  // As in "a.csv and 2 more files".
  std::string describe() const;
  const ReadOptions& options() const { return options_; }
  // Whether the file can be read only from its start, by one rank.
  bool is_stream(std::size_t file) const;

  // The first `size` bytes of text, decompressed, in UTF-8 (unchecked) and without BOM; fewer where the
  // file ends, or where a pipe's copied bytes do. Any rank may call it.
  std::string head(std::size_t file, std::size_t size) const;
  // The whole text, likewise, but with its BOM.
  std::unique_ptr<ByteStream> open_stream(std::size_t file) const;
  // The raw bytes of a file that is not a pipe.
  File open(std::size_t file) const;
  // Throws if an open file is not as it was listed.
  void check_unchanged(std::size_t file, const File& opened) const;

 private:
  std::unique_ptr<ByteStream> decoded(std::size_t file, std::unique_ptr<ByteStream> raw) const;

  ReadOptions options_;
  std::vector<InputFile> files_;
  mutable std::map<std::size_t, File> unread_pipes_;
};

// Throws if `head` starts a well-known kind of file that is not text.
void refuse_binary(const std::string& name, std::string_view head);

// The length of the byte order mark at the start of `text`, or 0.
inline std::size_t bom_length(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

}  // namespace rankfold

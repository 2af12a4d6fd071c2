// The list of a job's input files, which is the same on every rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/file.h"
#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// A view of the listing's text, valid while the listing is. It serves wherever a string does.
struct InputPath : std::string_view {
  operator std::string() const { return {data(), size()}; }  // NOLINT(*-explicit-*)
  friend std::string operator+(InputPath path, std::string_view rest) { return std::string(path) += rest; }
};

struct InputFile {
  InputPath path;  // "-" for standard input.
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // In nanoseconds.
  bool is_pipe = false;       // Only the root can read a pipe, and only once.

  // For messages.
  std::string name() const { return path == "-" ? "standard input" : std::string(path); }
};

// Holds 40 bytes and the path for each file, and leases them from the budget.
class Listing {
 public:
  // Removes the unwanted ones from all the files in a named folder.
  using FolderFilter = std::function<void(std::vector<InputFile>& files)>;

  // Collective. `names` are files, folders, globs or "-". A folder's files and a glob's matches come in the
  // order of their paths' bytes.
  Listing(World& world, Memory& memory, const std::vector<std::string>& names, const FolderFilter& filter);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() = default;

  const std::vector<InputFile>& files() const { return files_; }
  bool has_pipe() const { return !pipes_.empty(); }
  // On the root: whether `path` leads to one of the files.
  bool includes(const std::string& path) const;

  struct Pipe {
    std::string head;  // Its first bytes, of which every rank has a copy.
    bool has_more = false;
    std::uint64_t device = 0;  // As the root sees it.
    std::uint64_t inode = 0;
  };
  const Pipe& pipe(std::size_t file) const { return pipes_.at(file); }
  // On the root: what follows the pipe's head. Throws the second time.
  File take_pipe(std::size_t file) const;

 private:
  class Builder;

  Lease lease_;
  std::string paths_;  // End to end.
  std::vector<InputFile> files_;
  std::map<std::size_t, Pipe> pipes_;
  mutable std::map<std::size_t, File> unread_pipes_;
};

}  // namespace rankfold

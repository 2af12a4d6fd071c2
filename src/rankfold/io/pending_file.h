// A file that all ranks write, and that appears under its name whole or not at all.
#pragma once

#include <string>

#include "rankfold/base/file.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// It is written under a hidden name beside its own, which is removed unless commit() is reached. What a
// killed run left for the same name is removed too.
class PendingFile {
 public:
  // Collective. Fails unless every rank sees the file that the root created.
  PendingFile(World& world, const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() = default;

  const File& file() const { return file_; }
  // For libraries that open the file themselves.
  const std::string& hidden_path() const { return hidden_.path; }

  // Collective. Every rank syncs, as network file systems need, and then the root renames.
  void commit();

  // Removes the hidden files of this process. Safe in a signal handler.
  static void remove_all();

 private:
  struct Hidden {
    Hidden() = default;
    Hidden(const Hidden&) = delete;
    Hidden& operator=(const Hidden&) = delete;
    ~Hidden();

    // From now on the file at `path` goes with this object, or with remove_all().
    void own();

    std::string path;
    bool owned = false;
  };

  void create();

  World& world_;
  std::string name_;
  std::string target_;
  Hidden hidden_;
  File file_;
};

// Collective. Whether `path` is standard output (empty or "-"), a device or a pipe.
bool is_direct_output(World& world, const std::string& path);

}  // namespace rankfold

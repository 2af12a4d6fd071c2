// Files that all ranks write, and that appear under their names whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "rankfold/base/file.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/output/hidden_path.h"

namespace rankfold {

// They are written under hidden names beside their own, which are removed unless commit() is reached.
class PendingFiles {
 public:
  virtual ~PendingFiles() = default;

  // Open for reading and writing, until the next call.
  virtual const File& file(std::uint64_t number) = 0;

  // The rest are collective.
  // Lets each rank read what the others have written. On a network file system that takes a sync and a new
  // open.
  virtual void reopen() = 0;
  // Every rank syncs, as network file systems need, and then the root gives `count` files their names.
  virtual void commit(std::uint64_t count) = 0;
  // Waits until no rank uses the files, so that any may remove them.
  virtual void discard() = 0;
};

class PendingFile final : public PendingFiles {
 public:
  // Collective. Fails unless every rank sees the file that the root created.
  PendingFile(World& world, const std::string& path);

  const File& file() const { return file_; }
  // For libraries that open the file themselves.
  const std::string& hidden_path() const { return hidden_.path(); }
  void commit();

  const File& file(std::uint64_t /*number*/) override { return file_; }
  void reopen() override;
  void commit(std::uint64_t /*count*/) override { commit(); }
  void discard() override;

 private:
  void create();
  void open_hidden();

  World& world_;
  std::string name_;
  std::filesystem::path target_;  // On the root.
  HiddenPath hidden_;
  File file_;
};

// Throws unless the file at `path`, if there is one, may be replaced. Messages call it `name`.
void check_replaceable(const std::filesystem::path& path, const std::string& name);

// Collective. Whether `path` is standard output (empty or "-"), a device or a pipe.
bool is_direct_output(World& world, const std::string& path);

}  // namespace rankfold

// The hidden names under which output is made.
#pragma once

#include <filesystem>
#include <string>

#include "rankfold/comm/world.h"

namespace rankfold {

// A file, or a folder of files, that is removed with this object or on a signal. Every rank has one for the
// same path, since any rank may be the one that outlives the others.
class HiddenPath {
 public:
  // Collective. The root names a new path beside `target`, and removes what killed runs left for that target.
  // No name is used twice, because NFS clients remember that one was gone.
  HiddenPath(World& world, const std::filesystem::path& target);
  HiddenPath(const HiddenPath&) = delete;
  HiddenPath& operator=(const HiddenPath&) = delete;
  ~HiddenPath();

  const std::string& path() const { return path_; }

  // Now, so that not all ranks at once go through a large folder.
  void remove() const;
  // Removes the hidden paths of this process. Safe in a signal handler.
  static void remove_all();

 private:
  std::string path_;
};

// "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& path);

// Makes new names in `folder` durable, where its file system can.
void sync_folder(const std::filesystem::path& folder);

}  // namespace rankfold

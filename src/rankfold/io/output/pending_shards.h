// A set of numbered files that appears whole or not at all, and replaces an earlier set.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "rankfold/io/output/pending_file.h"

namespace rankfold {

// Whether the file's own name holds {}, which stands for a shard's number.
bool names_shards(const std::string& path);

// Whether `path` is a name that one of these shards could have.
bool is_shard_of(const std::string& pattern, const std::string& path);

// The shards that are there under such a name, by number.
std::vector<std::filesystem::path> existing_shards(const std::string& pattern);

// The shards are made in a hidden folder. If theirs does not exist yet, one rename turns that into it.
// Otherwise the first shard is the first to go and the last to come, so a set that has it is whole.
class PendingShards final : public PendingFiles {
 public:
  // Collective. Fails unless every rank sees the folder that the root created.
  PendingShards(World& world, const std::string& pattern);

  // For libraries that open a file themselves.
  std::string hidden_path(std::uint64_t number) const;

  const File& file(std::uint64_t number) override;
  void reopen() override;
  void commit(std::uint64_t count) override;
  void discard() override { reopen(); }

 private:
  void close_file();
  void put_in_place(std::uint64_t count) const;

  World& world_;
  std::string pattern_;
  HiddenPath hidden_;
  File file_;
  std::uint64_t file_number_ = 0;
};

}  // namespace rankfold

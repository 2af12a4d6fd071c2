// The part of a checkpoint that says how far each input of each step has been saved.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/io/input/read_rounds.h"
#include "rankfold/runtime/checkpoint/checkpoint_file.h"

namespace rankfold {

// From `next_split` on, the fields are those of ReadRounds.
struct SavedInput {
  std::uint64_t signature = 0;
  std::uint64_t first_part = 0;  // What earlier parts have under this input's number is out of date.
  std::uint64_t next_split = 0;
  std::uint64_t quoting_state = 0;
  std::vector<BegunStream> streams{};
  std::string baton{};
  bool keeps_compressed_whole = false;

  bool is_begun() const { return next_split > 0 || !streams.empty(); }
};

// Reads any version of the format.
std::vector<SavedInput> load_stage_index(const Hdf5File& file);
// Collective.
void save_stage_index(const World& world, const std::vector<SavedInput>& inputs, CheckpointWriter& file);

}  // namespace rankfold

// The options that every job shares.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/io/input/inputs.h"
#include "rankfold/runtime/checkpoint/checkpoint_options.h"

namespace rankfold {

struct Settings {
  std::string name = "job";  // For messages.
  std::vector<std::string> inputs;
  ReadOptions read;
  std::string output;  // Empty for standard output.
  bool for_spreadsheet = false;
  bool omit_header = false;
  // Where an output whose name holds {} is cut: at so many plain bytes, or rows. 0 if not given.
  std::uint64_t shard_size = 0;
  std::uint64_t shard_rows = 0;

  std::uint64_t memory = 0;  // Bytes a rank; 0 for a share of what the machine allows.
  std::string scratch;       // Empty to let choose_scratch() find a folder.
  CheckpointOptions checkpoint;
  // The job's own options as they were given. A checkpoint is resumed only with the same.
  std::vector<std::string> job_options;
  std::vector<std::string> config_files;  // Where options were read from, which no output may replace.
  // Whether the job is a command of a release, whose results later releases keep. A checkpoint of any other
  // job is resumed only by the same program.
  bool is_built_in = false;

  bool quiet = false;
  std::string plan;    // If set, the job writes its plan there and reads no data.
  std::string report;  // Ends in .json or .html.

  // Takes over where and how `other` writes its table.
  void write_as(const Settings& other) {
    output = other.output;
    for_spreadsheet = other.for_spreadsheet;
    omit_header = other.omit_header;
    shard_size = other.shard_size;
    shard_rows = other.shard_rows;
  }
};

}  // namespace rankfold

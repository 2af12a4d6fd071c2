#include "rankfold/runtime/checkpoint/stage_index.h"

#include <map>

#include "rankfold/runtime/checkpoint/checkpoint.h"

namespace rankfold {

std::vector<SavedInput> load_stage_index(const Hdf5File& file) {
  const auto column = [&](const char* name) { return file.dataset(name).read_all<std::uint64_t>(); };
  const std::vector<std::uint64_t> signatures = column("signature");
  const std::vector<std::uint64_t> first_parts =
      Checkpoint::version_of(file) > 1 ? column("first_part") : std::vector<std::uint64_t>(signatures.size());
  const std::vector<std::uint64_t> splits = column("next_split");
  const std::vector<std::uint64_t> states = column("quoting_state");
  std::vector<SavedInput> inputs;
  inputs.reserve(signatures.size());
  for (std::size_t input = 0; input < signatures.size(); ++input)
    inputs.push_back({signatures[input], first_parts.at(input), splits.at(input), states.at(input)});
  const std::vector<std::uint64_t> streams = column("streams");
  for (std::size_t at = 0; at + 2 < streams.size(); at += 3)
    inputs.at(streams[at]).streams.push_back({streams[at + 1], streams[at + 2]});
  if (!file.has("batons")) {
    for (SavedInput& input : inputs) input.keeps_compressed_whole = input.is_begun();
    return inputs;
  }
  const std::vector<std::uint64_t> whole = column("compressed_whole");
  const std::vector<std::uint64_t> sizes = column("baton_size");
  const std::vector<std::uint8_t> bytes = file.dataset("batons").read_all<std::uint8_t>();
  const std::string batons(bytes.begin(), bytes.end());
  for (std::size_t input = 0, at = 0; input < inputs.size(); at += sizes.at(input++)) {
    inputs[input].keeps_compressed_whole = whole.at(input) != 0;
    inputs[input].baton = batons.substr(at, sizes.at(input));
  }
  return inputs;
}

void save_stage_index(const World& world, const std::vector<SavedInput>& inputs, CheckpointWriter& file) {
  std::map<std::string, std::vector<std::uint64_t>> columns;
  std::vector<std::uint8_t> batons;
  for (std::uint64_t number = 0; const SavedInput& input : inputs) {
    columns["signature"].push_back(input.signature);
    columns["first_part"].push_back(input.first_part);
    columns["next_split"].push_back(input.next_split);
    columns["quoting_state"].push_back(input.quoting_state);
    columns["compressed_whole"].push_back(input.keeps_compressed_whole ? 1 : 0);
    columns["baton_size"].push_back(input.baton.size());
    batons.insert(batons.end(), input.baton.begin(), input.baton.end());
    for (const auto [split, blocks] : input.streams)
      columns["streams"].insert(columns["streams"].end(), {number, split, blocks});
    ++number;
  }
  for (const char* name : {"signature", "first_part", "next_split", "quoting_state", "streams",
                           "compressed_whole", "baton_size"}) {
    CheckpointWriter::Array& array = file.array<std::uint64_t>(name, columns[name].size());
    if (world.is_root()) array.write(0, std::span(columns[name]));
  }
  CheckpointWriter::Array& array = file.array<std::uint8_t>("batons", batons.size());
  if (world.is_root()) array.write(0, std::span(batons));
}

}  // namespace rankfold

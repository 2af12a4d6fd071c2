// The files in which journals are saved: pages of framed records, each marked with the input that it is of.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "rankfold/runtime/checkpoint/checkpoint_file.h"
#include "rankfold/runtime/checkpoint/journal.h"

namespace rankfold {

// Collective. Empties the journals, which are keyed by the numbers of their inputs.
void save_journals(World& world, std::map<std::uint64_t, Journal>& journals, CheckpointWriter& file);

// Calls take(framed records) for this rank's share of the pages of `input`.
void load_journal(World& world, PagePool& pool, const Hdf5File& file, std::uint64_t input,
                  const std::function<void(std::string_view)>& take);

}  // namespace rankfold

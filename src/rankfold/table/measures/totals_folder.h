// The arithmetic of measures: how terms and other states are added to a key's totals.
#pragma once

#include <memory>

#include "rankfold/shuffle/aggregate/folder.h"
#include "rankfold/table/measures/layout.h"

namespace rankfold {

// The inputs of the first dataset are a row's terms, and those of any other are PartialTotals. A state is
// encoded as Totals, whose accumulators are a Term each, and then what trails them.
std::unique_ptr<Folder> make_totals_folder(Memory& memory, std::shared_ptr<const MeasureLayout> layout);

}  // namespace rankfold

// All that one rank has for running one job.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/inputs.h"
#include "rankfold/runtime/progress.h"
#include "rankfold/runtime/settings.h"

namespace rankfold {

// It outlives World::run(), since messages in flight hold its pages.
struct Context {
  // Collective.
  Context(World& ranks, Settings job_settings);

  // Collective. The same names give the same listing for the whole job, so a pipe is opened only once.
  std::shared_ptr<const Inputs> list_inputs(const std::vector<std::string>& names);
  // Collective. Throws if writing `path` would replace a file that the job reads.
  void refuse_to_replace_input(const std::string& path);
  // Collective. Writes the root's `text` to `path`, whole or not at all.
  void write_document(const std::string& path, const std::string& text);

  World& world;
  const Settings settings;
  Memory memory;
  PagePool pool;
  Progress progress;
  std::map<std::vector<std::string>, std::shared_ptr<const Inputs>> listings;
};

}  // namespace rankfold

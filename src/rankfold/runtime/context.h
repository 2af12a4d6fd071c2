// All that one rank has for running one job.
#pragma once

#include <memory>
#include <string>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/runtime/listings.h"
#include "rankfold/runtime/report/progress.h"
#include "rankfold/runtime/settings.h"

namespace rankfold {

class Coordinator;

// It outlives World::run(), since messages in flight hold its pages.
struct Context {
  // Collective.
  Context(World& ranks, Settings job_settings);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  World& world;
  Settings settings;
  const std::string scratch;  // The folder that this rank spills to.
  Memory memory;
  PagePool pool;
  Progress progress;
  Listings listings{*this};
  const std::unique_ptr<Coordinator> coordinator;
};

}  // namespace rankfold

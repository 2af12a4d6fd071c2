// All that one rank has for running one job.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/io/input/inputs.h"
#include "rankfold/runtime/report/progress.h"
#include "rankfold/runtime/settings.h"

namespace rankfold {

class BadRecords;
class Checkpoint;
class Coordinator;
struct JobIdentity;

// It outlives World::run(), since messages in flight hold its pages.
struct Context {
  // Collective.
  Context(World& ranks, Settings job_settings);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  // Until the action ends, these names are read with `options`, and not with those of the settings.
  void read_as(const std::vector<std::string>& names, const ReadOptions& options);
  const ReadOptions& read_options(const std::vector<std::string>& names) const;
  // Whether any input of the action is read with --skip-bad.
  bool skips_bad_records() const;
  // Until the action ends, tables are written with the shard size, header and spreadsheet options of `other`.
  void write_as(const Settings& other);
  // For a job of several actions, between which files may change. Only the listings of pipes are kept.
  void forget_files();

  // Collective. The same names give the same listing for the whole action, so a pipe is opened only once.
  std::shared_ptr<const Inputs> list_inputs(const std::vector<std::string>& names);
  // Likewise, with a filter, which `kind` tells from other filters.
  std::shared_ptr<const Inputs> list_inputs(const std::vector<std::string>& names, const std::string& kind,
                                            const Inputs::FolderFilter& filter);
  // Collective. Notes the files that a shell command names, as inputs and as the job's code.
  void add_command(const std::string& command);
  // Collective. Opens the one that the settings name, and adds to `identity` how they have files read. It is
  // removed when the job has succeeded.
  Checkpoint& open_checkpoint(JobIdentity identity);
  // Throws if the next run would find the checkpoint's files in one of these folders, and read them as input.
  void refuse_checkpoint_within(const std::vector<std::string>& names) const;
  // Collective. Throws if writing `path` would replace a file that the job reads, or one of its checkpoint.
  void refuse_to_replace_input(const std::string& path);
  // Throws if `path`, which `option` names, is also the job's output, report or checkpoint.
  void refuse_shared_name(const std::string& option, const std::string& path) const;
  // Collective. Adds the records that were skipped to the summary.
  void note_skipped(const BadRecords& bad_records);
  // Collective. Writes the root's `text` to `path`, whole or not at all.
  void write_document(const std::string& path, const std::string& text);

  World& world;
  Settings settings;
  Memory memory;
  PagePool pool;
  Progress progress;
  std::map<std::vector<std::string>, std::shared_ptr<const Inputs>> listings;
  std::unique_ptr<Checkpoint> checkpoint;  // Once it is open.
  const std::unique_ptr<Coordinator> coordinator;

 private:
  void refuse_checkpoint_name(const std::string& path) const;
  void refuse_if_read(const std::string& path);

  std::vector<std::string> command_files_;  // On the root.
  std::map<std::vector<std::string>, ReadOptions> own_read_options_;
};

}  // namespace rankfold

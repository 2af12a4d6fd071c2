// The files that a job has named so far, and the options with which they are read.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/io/input/inputs.h"

namespace rankfold {

struct Context;

class Listings {
 public:
  using Names = std::vector<std::string>;

  struct Entry {
    Names names;  // As the job gave them.
    std::shared_ptr<const Inputs> inputs;
  };
  // The names, and then what tells their listings apart. Checkpoints depend on the order of these keys.
  using Key = std::vector<std::string>;

  explicit Listings(Context& context) : context_(context) {}

  // Until the action ends, these names are read with `options`, and not with those of the settings.
  void read_as(const Names& names, const ReadOptions& options) { own_options_[names] = options; }
  const ReadOptions& read_options(const Names& names) const;

  // Collective. The same names give the same listing for the whole action, so a pipe is opened only once.
  // `kind` tells a filter from other filters.
  std::shared_ptr<const Inputs> list(const Names& names, const std::string& kind = "",
                                     const Inputs::FolderFilter& filter = {});
  // `inputs` were listed from `names` with a filter. From now on they are what list(names) gives, unless it
  // has given others.
  void make_default(const Names& names, const std::shared_ptr<const Inputs>& inputs);
  // Collective. Notes the files that a shell command names, as inputs and as the job's code.
  void add_command(const std::string& command);
  // For a job of several actions, between which files may change. Only the listings of pipes are kept.
  void forget_files();

  const std::map<Key, Entry>& all() const { return entries_; }
  bool has_pipe() const;
  // Whether any input of the action is read with --skip-bad.
  bool skips_bad_records() const;
  // On the root: whether `path` leads to a listed file, and the files that commands name.
  bool includes(const std::string& path) const;
  const std::vector<std::string>& command_files() const { return command_files_; }

 private:
  void refuse_report_over_input();

  Context& context_;
  std::map<Key, Entry> entries_;
  std::map<Names, ReadOptions> own_options_;
  std::vector<std::string> command_files_;
};

}  // namespace rankfold

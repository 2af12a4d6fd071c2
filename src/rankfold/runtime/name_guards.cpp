#include "rankfold/runtime/name_guards.h"

#include <algorithm>
#include <filesystem>

#include "rankfold/io/output/pending_shards.h"
#include "rankfold/runtime/checkpoint/checkpoint.h"

namespace rankfold {

void refuse_checkpoint_within(const Settings& settings, const std::vector<std::string>& names) {
  namespace fs = std::filesystem;
  const std::string& path = settings.checkpoint.path;
  for (const std::string& name : names) {
    if (name.empty()) continue;
    const fs::path within =
        fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::weakly_canonical(fs::absolute(name)));
    const auto is_listed = [](const fs::path& part) { return part.native().find_first_of("._") != 0; };
    if (std::all_of(within.begin(), within.end(), is_listed)) {
      throw UsageError("--checkpoint " + path + ": this is inside the input " + name + ". Put it elsewhere.");
    }
  }
}

void refuse_checkpoint_name(const Settings& settings, const std::string& path) {
  const std::string& main = settings.checkpoint.path;
  if (is_same_path(main, path) || Checkpoint::uses_name(main, path))
    throw UsageError(path + ": --checkpoint uses this name too. Give the output another.");
}

void refuse_to_replace_input(Context& context, const std::string& path) {
  refuse_checkpoint_name(context.settings, path);
  refuse_if_read(context, path);
}

void refuse_if_read(Context& context, const std::string& path) {
  using Paths = std::vector<std::filesystem::path>;
  const Paths replaced = !context.world.is_root() ? Paths()
                         : names_shards(path)     ? existing_shards(path)
                                                  : Paths{path};
  for (const std::filesystem::path& file : replaced) {
    const auto is_this_file = [&](const std::string& other) {
      std::error_code ignored;
      return std::filesystem::is_regular_file(file, ignored) &&
             std::filesystem::equivalent(file, other, ignored);
    };
    if (std::ranges::any_of(context.settings.config_files, is_this_file))
      throw Error(file.native() + ": this is also the job's --config. Write to another file.");
    if (std::ranges::any_of(context.listings.command_files(), is_this_file))
      throw Error(file.native() + ": one of the job's commands names this file too. Write to another file.");
    if (!context.listings.includes(file)) continue;
    throw Error(file.native() +
                ": this is also an input of the job. Write to another file, outside the input's folders.");
  }
  context.world.sync();
}

void refuse_shared_name(const Settings& settings, const std::string& option, const std::string& path) {
  for (const auto& [other, name] : {std::pair("-o", settings.output),
                                    {"--report", settings.report},
                                    {"--checkpoint", settings.checkpoint.path}}) {
    if (is_same_path(path, name) || is_shard_of(path, name) || is_shard_of(name, path))
      throw UsageError(option + " and " + other + " name the same file, " + path +
                       ". Give each a name of its own.");
  }
}

}  // namespace rankfold

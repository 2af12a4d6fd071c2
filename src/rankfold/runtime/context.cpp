#include "rankfold/runtime/context.h"

#include <sys/stat.h>

#include "rankfold/io/destination.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

Context::Context(World& ranks, Settings job_settings)
    : world(ranks),
      settings(std::move(job_settings)),
      memory(agree_on_budget(ranks, settings.memory)),
      pool(memory, choose_scratch(settings.scratch), ranks.ranks()),
      progress(settings.name, ranks.is_root() && !settings.quiet) {}

std::shared_ptr<const Inputs> Context::list_inputs(const std::vector<std::string>& names) {
  if (names.empty())
    throw UsageError("no input is named. Pass files, folders, quoted globs, or - for standard input.");
  if (!listings.contains(names))
    listings.emplace(names, std::make_shared<const Inputs>(world, names, settings.read));
  return listings.at(names);
}

void Context::refuse_to_replace_input(const std::string& path) {
  struct stat status{};
  if (world.is_root() && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    for (const auto& [names, inputs] : listings) {
      for (const InputFile& input : inputs->files()) {
        if (input.device == status.st_dev && input.inode == status.st_ino) {
          throw Error(
              path +
              ": this is also an input of the job. Write to another file, outside the input's folders.");
        }
      }
    }
  }
  world.sync();
}

void Context::write_document(const std::string& path, const std::string& text) {
  refuse_to_replace_input(path);
  open_destination(world, pool, path, text)->commit();
}

}  // namespace rankfold

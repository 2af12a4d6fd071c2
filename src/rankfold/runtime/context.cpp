#include "rankfold/runtime/context.h"

#include <algorithm>
#include <filesystem>

#include "rankfold/io/input/block.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

Context::Context(World& ranks, Settings job_settings)
    : world(ranks),
      settings(std::move(job_settings)),
      memory(agree_on_budget(ranks, settings.memory, choose_scratch(settings.scratch))),
      pool(memory, choose_scratch(settings.scratch), ranks.ranks()),
      progress(settings.name, ranks.is_root() && !settings.quiet),
      coordinator(std::make_unique<Coordinator>(*this)) {
  // A mistyped folder would otherwise show only at the first spill, hours later.
  if (!settings.scratch.empty()) File::scratch(settings.scratch);
}

Context::~Context() = default;

std::shared_ptr<const Inputs> Context::list_inputs(const std::vector<std::string>& names) {
  return list_inputs(names, "", {});
}

std::shared_ptr<const Inputs> Context::list_inputs(const std::vector<std::string>& names,
                                                   const std::string& kind,
                                                   const Inputs::FolderFilter& filter) {
  if (names.empty()) {
    throw UsageError("no input is named. Pass files, folders, quoted globs, or - for standard input.");
  }
  std::vector<std::string> key = names;
  key.push_back(kind);
  if (!listings.contains(key)) {
    listings.emplace(key, std::make_shared<const Inputs>(world, memory, names, settings.read, filter));
    if (!settings.report.empty()) refuse_to_replace_input(settings.report);
  }
  return listings.at(key);
}

Checkpoint& Context::open_checkpoint(JobIdentity identity) {
  refuse_to_replace_input(settings.checkpoint.path);
  const ReadOptions& read = settings.read;
  if (!read.encoding.empty()) identity.options.push_back("--encoding " + read.encoding);
  // Then the limit decides which records are skipped.
  if (read.skip_bad) identity.options.push_back("--skip-bad --max-record " + std::to_string(read.max_record));
  checkpoint = std::make_unique<Checkpoint>(world, pool, settings.checkpoint, std::move(identity),
                                            std::vector{settings.output, settings.report});
  return *checkpoint;
}

void Context::refuse_checkpoint_within(const std::vector<std::string>& names) const {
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

void Context::refuse_to_replace_input(const std::string& path) {
  using Paths = std::vector<std::filesystem::path>;
  const Paths replaced = !world.is_root()     ? Paths()
                         : names_shards(path) ? existing_shards(path)
                                              : Paths{path};
  for (const std::filesystem::path& file : replaced) {
    if (std::ranges::none_of(listings, [&](const auto& named) { return named.second->includes(file); }))
      continue;
    throw Error(file.native() +
                ": this is also an input of the job. Write to another file, outside the input's folders.");
  }
  world.sync();
}

void Context::refuse_shared_name(const std::string& option, const std::string& path) const {
  for (const auto& [other, name] : {std::pair("-o", settings.output),
                                    {"--report", settings.report},
                                    {"--checkpoint", settings.checkpoint.path}}) {
    if (is_same_path(path, name))
      throw UsageError(option + " and " + other + " name the same file, " + path +
                       ". Give each a name of its own.");
  }
}

void Context::note_skipped(const BadRecords& bad_records) {
  for (std::string& line : bad_records.summary(world)) progress.note(std::move(line));
}

void Context::write_document(const std::string& path, const std::string& text) {
  refuse_to_replace_input(path);
  write_whole(world, pool, path, text);
}

}  // namespace rankfold

#include "rankfold/runtime/context.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "rankfold/io/input/block.h"
#include "rankfold/io/input/loading/packed_files.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

Context::Context(World& ranks, Settings job_settings)
    : world(ranks),
      settings(std::move(job_settings)),
      memory(agree_on_budget(ranks, settings.memory, choose_scratch(settings.scratch)),
             settings.memory == 0 ? settings.read.max_record : 0),
      pool(memory, choose_scratch(settings.scratch), ranks.ranks()),
      progress(settings.name, ranks.is_root() && !settings.quiet),
      coordinator(std::make_unique<Coordinator>(*this)) {
  // A mistyped folder would otherwise show only at the first spill, hours later.
  if (!settings.scratch.empty()) File::scratch(settings.scratch);
  for (const std::string& path : {settings.output, settings.report, settings.plan})
    refuse_checkpoint_name(path);
}

Context::~Context() = default;

void Context::read_as(const std::vector<std::string>& names, const ReadOptions& options) {
  own_read_options_[names] = options;
}

const ReadOptions& Context::read_options(const std::vector<std::string>& names) const {
  const auto own = own_read_options_.find(names);
  return own != own_read_options_.end() ? own->second : settings.read;
}

bool Context::skips_bad_records() const {
  return settings.read.skip_bad ||
         std::ranges::any_of(listings, [](const auto& named) { return named.second->options().skip_bad; });
}

void Context::write_as(const Settings& other) {
  settings.output = other.output;
  settings.for_spreadsheet = other.for_spreadsheet;
  settings.omit_header = other.omit_header;
  settings.shard_size = other.shard_size;
  settings.shard_rows = other.shard_rows;
}

void Context::forget_files() {
  std::erase_if(listings, [](const auto& named) {
    return std::ranges::none_of(named.second->files(), &InputFile::is_pipe);
  });
  own_read_options_.clear();
  command_files_.clear();
}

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
  const ReadOptions& options = read_options(names);
  // A listing holds its options, so the same files need another to be read in another way.
  if (const auto known = listings.find(key); known != listings.end() && known->second->options() != options)
    key.push_back(fmt::format("{} {} {} {}", options.encoding, options.skip_bad, options.max_record,
                              options.split_size));
  if (!listings.contains(key)) {
    listings.emplace(key, std::make_shared<const Inputs>(world, memory, names, options, filter));
    if (!settings.report.empty()) refuse_to_replace_input(settings.report);
    if (world.is_root() && world.size() > 1) {
      if (auto advice = advice_on_splitting(*listings.at(key), world.ranks()))
        progress.note(std::move(*advice));
    }
  }
  return listings.at(key);
}

void Context::add_command(const std::string& command) {
  const std::vector<NamedFiles> named = world.is_root() ? files_named_by(command) : std::vector<NamedFiles>();
  for (const NamedFiles& files : named)
    command_files_.insert(command_files_.end(), files.paths.begin(), files.paths.end());
  if (!settings.report.empty()) refuse_to_replace_input(settings.report);
  coordinator->add_code(named);
}

Checkpoint& Context::open_checkpoint(JobIdentity identity) {
  refuse_if_read(settings.checkpoint.path);
  for (const std::string& path : identity.files) {
    if (Checkpoint::uses_name(settings.checkpoint.path, path))
      throw UsageError(path + ": --checkpoint uses the name of this input too. Choose another --checkpoint.");
  }
  const ReadOptions& read = settings.read;
  if (!read.encoding.empty()) identity.options.push_back("--encoding " + read.encoding);
  // Then the limit decides which records are skipped.
  if (read.skip_bad) identity.options.push_back("--skip-bad --max-record " + std::to_string(read.max_record));
  checkpoint = std::make_unique<Checkpoint>(world, pool, settings.checkpoint, std::move(identity),
                                            coordinator->describe_code());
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

void Context::refuse_checkpoint_name(const std::string& path) const {
  const std::string& main = settings.checkpoint.path;
  if (is_same_path(main, path) || Checkpoint::uses_name(main, path))
    throw UsageError(path + ": --checkpoint uses this name too. Give the output another.");
}

void Context::refuse_to_replace_input(const std::string& path) {
  refuse_checkpoint_name(path);
  refuse_if_read(path);
}

void Context::refuse_if_read(const std::string& path) {
  using Paths = std::vector<std::filesystem::path>;
  const Paths replaced = !world.is_root()     ? Paths()
                         : names_shards(path) ? existing_shards(path)
                                              : Paths{path};
  for (const std::filesystem::path& file : replaced) {
    const auto is_this_file = [&](const std::string& other) {
      std::error_code ignored;
      return std::filesystem::is_regular_file(file, ignored) &&
             std::filesystem::equivalent(file, other, ignored);
    };
    if (std::ranges::any_of(settings.config_files, is_this_file))
      throw Error(file.native() + ": this is also the job's --config. Write to another file.");
    if (std::ranges::any_of(command_files_, is_this_file))
      throw Error(file.native() + ": one of the job's commands names this file too. Write to another file.");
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
    if (is_same_path(path, name) || is_shard_of(path, name) || is_shard_of(name, path))
      throw UsageError(option + " and " + other + " name the same file, " + path +
                       ". Give each a name of its own.");
  }
}

void Context::note_skipped(const BadRecords& bad_records) {
  for (std::string& line : bad_records.summary(world)) progress.note_at_once(std::move(line));
}

void Context::write_document(const std::string& path, const std::string& text) {
  refuse_to_replace_input(path);
  write_whole(world, pool, path, text);
}

}  // namespace rankfold

#include "rankfold/runtime/listings.h"

#include <algorithm>

#include "rankfold/io/input/loading/packed_files.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/name_guards.h"

namespace rankfold {
namespace {

Listings::Key listing_key(Listings::Names names, const std::string& kind) {
  names.push_back(kind);
  return names;
}

}  // namespace

const ReadOptions& Listings::read_options(const Names& names) const {
  const auto own = own_options_.find(names);
  return own != own_options_.end() ? own->second : context_.settings.read;
}

std::shared_ptr<const Inputs> Listings::list(const Names& names, const std::string& kind,
                                             const Inputs::FolderFilter& filter) {
  if (names.empty())
    throw UsageError("no input is named. Pass files, folders, quoted globs, or - for standard input.");
  Key key = listing_key(names, kind);
  const ReadOptions& options = read_options(names);
  // A listing holds its options, so the same files need another to be read in another way.
  if (const auto known = entries_.find(key);
      known != entries_.end() && known->second.inputs->options() != options)
    key.push_back(options.describe());
  if (const auto known = entries_.find(key); known != entries_.end()) return known->second.inputs;

  World& world = context_.world;
  auto inputs = std::make_shared<const Inputs>(world, context_.memory, names, options, filter);
  entries_.emplace(std::move(key), Entry{names, inputs});
  refuse_report_over_input();
  if (world.is_root() && world.size() > 1) {
    if (auto advice = advice_on_splitting(*inputs, world.ranks())) context_.progress.note(std::move(*advice));
  }
  return inputs;
}

void Listings::make_default(const Names& names, const std::shared_ptr<const Inputs>& inputs) {
  std::erase_if(entries_, [&](const auto& keyed) { return keyed.second.inputs == inputs; });
  entries_.try_emplace(listing_key(names, ""), Entry{names, inputs});
}

void Listings::add_command(const std::string& command) {
  const std::vector<NamedFiles> named =
      context_.world.is_root() ? files_named_by(command) : std::vector<NamedFiles>();
  for (const NamedFiles& files : named)
    command_files_.insert(command_files_.end(), files.paths.begin(), files.paths.end());
  refuse_report_over_input();
  context_.coordinator->add_code(named);
}

// The report is written last, and should not be refused only then.
void Listings::refuse_report_over_input() {
  if (!context_.settings.report.empty()) refuse_to_replace_input(context_, context_.settings.report);
}

void Listings::forget_files() {
  std::erase_if(entries_, [](const auto& keyed) { return !keyed.second.inputs->has_pipe(); });
  own_options_.clear();
  command_files_.clear();
}

bool Listings::has_pipe() const {
  return std::ranges::any_of(entries_, [](const auto& keyed) { return keyed.second.inputs->has_pipe(); });
}

bool Listings::skips_bad_records() const {
  return context_.settings.read.skip_bad || std::ranges::any_of(entries_, [](const auto& keyed) {
           return keyed.second.inputs->options().skip_bad;
         });
}

bool Listings::includes(const std::string& path) const {
  return std::ranges::any_of(entries_,
                             [&](const auto& keyed) { return keyed.second.inputs->includes(path); });
}

}  // namespace rankfold

#include "rankfold/runtime/checkpoint/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "rankfold/io/input/file_status.h"
#include "rankfold/io/output/pending_file.h"
#include "rankfold/runtime/checkpoint/code.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormat = "rankfold checkpoint";

// The options in `lines` that `other` lacks.
std::string options_missing_from(const std::string& other, const std::string& lines) {
  std::string missing;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    if (("\n" + other).find("\n" + line + "\n") == std::string::npos)
      missing += (missing.empty() ? "" : " ") + line;
  }
  return missing;
}

// Empty if they differ only in their order, which a new release may change.
std::string describe_difference(const std::string& saved, const std::string& current) {
  const std::string then = options_missing_from(current, saved);
  const std::string now = options_missing_from(saved, current);
  if (then.empty()) return now.empty() ? "" : "without " + now;
  return now.empty() ? "with " + then : fmt::format("with {}, not {}", then, now);
}

// What the names of all parts begin with.
std::string stem_of(const std::string& main) {
  return main.substr(0, main.size() - (main.ends_with(".h5") ? 3 : 0)) + '.';
}

// Whether `name` is `word` and then a number from 1 up.
bool is_numbered(std::string_view name, std::string_view word) {
  const std::string_view number = name.substr(std::min(word.size(), name.size()));
  return name.starts_with(word) && number.find_first_of("123456789") == 0 &&
         number.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_part_name(std::string_view part) {
  constexpr std::string_view kGraph = ".graph";
  if (part.ends_with(kGraph)) return is_numbered(part.substr(0, part.size() - kGraph.size()), "pagerank");
  return part == "graph" || part == "stages" || is_numbered(part, "part") || is_numbered(part, "pagerank") ||
         is_numbered(part, "components");
}

bool is_checkpoint(const Hdf5File& file) {
  return file.has_attribute("format") && file.attribute<std::string>("format") == kFormat;
}

// Another job's main file may have the name of a part. Version 1 tells them apart only by what they hold.
bool is_part(const Hdf5File& file) {
  return is_checkpoint(file) && (file.has_attribute("part") || file.has("records") || file.has("id_end"));
}

}  // namespace

CheckpointInterval CheckpointInterval::parse(std::string_view text) {
  const char* const end = text.data() + text.size();
  CheckpointInterval interval;
  if (std::from_chars(text.data(), end, interval.steps).ptr == end && interval.steps > 0) return interval;
  double amount = -1;
  const std::string_view unit(std::from_chars(text.data(), end, amount).ptr, end);
  for (const auto& [name, seconds] : {std::pair{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}) {
    if (unit == name && amount >= 0) return {.seconds = amount * seconds};
  }
  throw UsageError(fmt::format(
      "--checkpoint-every {}: expected a time such as 30s, 5m or 2h, or a number of iterations from 1 up.",
      text));
}

Checkpoint::Checkpoint(World& world, PagePool& pool, CheckpointOptions options, JobIdentity identity,
                       std::string code)
    : world_(world),
      pool_(pool),
      options_(std::move(options)),
      job_(std::move(identity.job)),
      code_(std::move(code)),
      input_(world, pool.memory(), std::move(identity.files)) {
  for (const std::string& option : identity.options) job_options_ += option + "\n";
  if (world.is_root()) lock_.emplace(options_.path);
  // Reading the input for its fingerprint can wait only if a saved one may still hold.
  if (world.any(world.is_root() && fs::exists(options_.path))) return;
  input_.contents();
  if (world.is_root()) remove_old_parts();
  world.sync();
}

bool Checkpoint::uses_name(const std::string& main, const std::string& path) {
  if (main.empty()) return false;
  const std::string name = fs::path(path).filename();
  const std::string stem = fs::path(stem_of(main)).filename();
  if (name.ends_with(".lock")) return is_same_path(path, main + ".lock");
  if (!name.starts_with(stem) || !name.ends_with(".h5") || name.size() < stem.size() + 3) return false;
  return is_part_name(std::string_view(name).substr(stem.size(), name.size() - stem.size() - 3)) &&
         is_same_path(path, stem_of(main) + name.substr(stem.size()));
}

// A refusal tells the user to remove the main file alone.
void Checkpoint::remove_old_parts() {
  std::vector<fs::path> old;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(options_.path).parent_path(), ignored)) {
    if (!uses_name(options_.path, entry.path()) || !entry.is_regular_file(ignored)) continue;
    keep_alive();
    try {
      if (const Hdf5File file = Hdf5File::open(entry.path()); is_part(file) && find_mismatch(file))
        old.push_back(entry.path());
    } catch (const Hdf5Error&) {
      continue;  // It may be anybody's, so it stays, and open() refuses it.
    }
  }
  for (const fs::path& path : old) fs::remove(path);
}

std::string Checkpoint::path_of(std::string_view part) const {
  if (part == kMain) return options_.path;
  return fmt::format("{}{}.h5", stem_of(options_.path), part);
}

std::optional<Hdf5File> Checkpoint::open(std::string_view part, Saved saved) {
  const std::string path = paths_.emplace_back(path_of(part));
  // Every rank asks, since its NFS client may remember that there was no such file, or an older one.
  const bool is_seen = StatusReader().read(path).has_value();
  const bool exists = world_.any(world_.is_root() && is_seen);
  // A trial clears what a dead run left of a save, and fails now, not after hours of work, if some rank
  // cannot write there.
  if (!exists || saved == Saved::kAgainAndAgain) const PendingFile trial(world_, path);
  if (!exists) return std::nullopt;
  try {
    Hdf5File file = Hdf5File::open(path);
    check(file, path);
    return file;
  } catch (const Hdf5Error& error) {
    throw refusal(path, "it is damaged, or not a checkpoint (" + error.cause() + ")");
  }
}

Error Checkpoint::refusal(const std::string& path, const std::string& cause) {
  return Error(fmt::format(
      "{}: cannot resume: {}. Choose another --checkpoint, or remove it to start afresh.", path, cause));
}

// Why the file is not this job's. Collective, unless the input's contents are known.
std::optional<std::string> Checkpoint::find_mismatch(const Hdf5File& file) {
  if (!is_checkpoint(file)) return "it is not a checkpoint";
  const std::uint64_t version = version_of(file);
  if (version < 1 || version > kFormatVersion) {
    return fmt::format("it has format version {}, and this rankfold reads versions 1 to {}", version,
                       kFormatVersion);
  }
  if (const auto job = file.attribute<std::string>("job"); job != job_)
    return fmt::format("it was saved by {}, not {}", job, job_);
  const std::string difference = describe_difference(file.attribute<std::string>("options"), job_options_);
  if (!difference.empty()) return "it was saved " + difference;
  const std::string code = file.has_attribute("code") ? file.attribute<std::string>("code") : "";
  if (const auto changed = find_changed_code(code, code_); changed && version > 1)
    return fmt::format("it was saved by other code ({} has changed)", *changed);
  const auto contents = file.attribute<std::uint64_t>("input_contents");
  if (file.attribute<std::uint64_t>("input_stamps") == input_.stamps()) input_.assume_contents(contents);
  if (contents != input_.contents()) return "it was saved from other input, or the input has changed";
  return std::nullopt;
}

void Checkpoint::check(const Hdf5File& file, const std::string& path) {
  if (const auto mismatch = find_mismatch(file)) throw refusal(path, *mismatch);
  if (const auto array = find_damaged_array(world_, pool_.memory(), file)) {
    throw refusal(path, fmt::format("it is damaged ({} does not match its checksum)", *array));
  }
}

void Checkpoint::save(std::string_view part, const std::function<void(CheckpointWriter&)>& fill) {
  // A job that has lost the lock must not clear its successor's unfinished file.
  if (lock_) lock_->check_still_held();
  PendingFile file(world_, path_of(part));
  CheckpointWriter writer(world_, pool_, file);
  writer.set("format", kFormat);
  writer.set("format_version", kFormatVersion);
  writer.set("job", job_);
  writer.set("options", job_options_);
  if (!code_.empty()) writer.set("code", code_);
  if (part != kMain) writer.set("part", std::string(part));
  writer.set("input_stamps", input_.stamps());
  writer.set("input_contents", input_.contents());
  fill(writer);
  writer.finish();
  if (lock_) lock_->check_still_held();
  file.commit();
}

void Checkpoint::stop() const {
  throw Error(
      fmt::format("stopped by a signal, and saved in {}. Run the same command to resume.", options_.path),
      ExitCode::kStopped);
}

void Checkpoint::finish() {
  world_.sync();
  for (const std::string& path : files_to_remove()) fs::remove(path);
}

std::vector<std::string> Checkpoint::files_to_remove() const {
  return lock_ && !options_.keep && lock_->is_held() ? paths_ : std::vector<std::string>();
}

}  // namespace rankfold

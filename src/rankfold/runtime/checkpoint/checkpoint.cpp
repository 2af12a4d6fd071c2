#include "rankfold/runtime/checkpoint/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "rankfold/io/input/file_status.h"
#include "rankfold/io/output/pending_file.h"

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
                       std::vector<std::string> outputs)
    : world_(world),
      pool_(pool),
      options_(std::move(options)),
      job_(std::move(identity.job)),
      input_(world, pool.memory(), std::move(identity.files)),
      outputs_(std::move(outputs)) {
  for (const std::string& option : identity.options) job_options_ += option + "\n";
  if (world.is_root()) lock_.emplace(options_.path);
  // Reading the input for its fingerprint can wait only if a saved one may still hold.
  if (!world.any(world.is_root() && fs::exists(options_.path))) input_.contents();
}

std::string Checkpoint::path_of(std::string_view part) const {
  if (part == kMain) return options_.path;
  const std::size_t ending = options_.path.ends_with(".h5") ? 3 : 0;
  return fmt::format("{}.{}.h5", options_.path.substr(0, options_.path.size() - ending), part);
}

std::optional<Hdf5File> Checkpoint::open(std::string_view part, Saved saved) {
  const std::string path = paths_.emplace_back(path_of(part));
  for (const std::string& output : outputs_) {
    if (is_same_path(output, path)) {
      throw UsageError(fmt::format("{}: --checkpoint uses this name too. Give the output another.", output));
    }
  }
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

void Checkpoint::check(const Hdf5File& file, const std::string& path) {
  if (!file.has_attribute("format") || file.attribute<std::string>("format") != kFormat) {
    throw refusal(path, "it is not a checkpoint");
  }
  if (const auto version = version_of(file); version < 1 || version > kFormatVersion) {
    throw refusal(path, fmt::format("it has format version {}, and this rankfold reads versions 1 to {}",
                                    version, kFormatVersion));
  }
  if (const auto job = file.attribute<std::string>("job"); job != job_) {
    throw refusal(path, fmt::format("it was saved by {}, not {}", job, job_));
  }
  const std::string difference = describe_difference(file.attribute<std::string>("options"), job_options_);
  if (!difference.empty()) throw refusal(path, "it was saved " + difference);
  const auto contents = file.attribute<std::uint64_t>("input_contents");
  if (file.attribute<std::uint64_t>("input_stamps") == input_.stamps()) input_.assume_contents(contents);
  if (contents != input_.contents())
    throw refusal(path, "it was saved from other input, or the input has changed");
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
  if (!lock_ || options_.keep || !lock_->is_held()) return;
  for (const std::string& path : paths_) fs::remove(path);
}

}  // namespace rankfold

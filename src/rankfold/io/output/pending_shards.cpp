#include "rankfold/io/output/pending_shards.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace rankfold {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMark = "{}";
constexpr std::size_t kFewestDigits = 5;

// A shard's file name, around its number.
struct NameParts {
  explicit NameParts(const std::string& pattern) {
    const std::string name = fs::path(pattern).filename();
    before = name.substr(0, name.find(kMark));
    after = name.substr(before.size() + kMark.size());
  }

  // All numbers of a set are equally long, so that the names sort as the shards do.
  std::string of(std::uint64_t number, std::uint64_t count) const {
    return fmt::format("{}{:0{}}{}", before, number,
                       std::max(kFewestDigits, std::to_string(count - 1).size()), after);
  }

  bool match(std::string_view name) const {
    return name.size() >= before.size() + kFewestDigits + after.size() && name.starts_with(before) &&
           name.ends_with(after) &&
           name.find_first_not_of("0123456789", before.size()) >= name.size() - after.size();
  }

  std::string before;
  std::string after;
};

bool has_folder(const std::string& pattern) {
  std::error_code ignored;
  return fs::exists(folder_of(pattern), ignored);
}

// A path beside which the hidden folder goes, and whose name is the same in every run.
fs::path neighbour_of(const std::string& pattern) {
  return has_folder(pattern) ? fs::path(pattern)
                             : fs::path(folder_of(pattern).native() + fs::path(pattern).filename().native());
}

// All of them, or none.
void rename_all(const std::vector<std::pair<fs::path, fs::path>>& moves, const std::string& name) {
  for (std::size_t done = 0; done < moves.size(); ++done) {
    if (std::rename(moves[done].first.c_str(), moves[done].second.c_str()) == 0) continue;
    const int cause = errno;
    while (done-- > 0) static_cast<void>(std::rename(moves[done].second.c_str(), moves[done].first.c_str()));
    errno = cause;
    throw_system_error(name, "put the shards in place", "Check that no other job writes the same files.");
  }
}

}  // namespace

bool names_shards(const std::string& path) {
  return fs::path(path).filename().native().find(kMark) != std::string::npos;
}

bool is_shard_of(const std::string& pattern, const std::string& path) {
  return names_shards(pattern) && NameParts(pattern).match(fs::path(path).filename().native()) &&
         is_same_path(folder_of(pattern), folder_of(path));
}

std::vector<fs::path> existing_shards(const std::string& pattern) {
  const NameParts parts(pattern);
  std::vector<fs::path> shards;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(pattern), ignored)) {
    if (parts.match(entry.path().filename().native())) shards.push_back(entry.path());
  }
  std::ranges::sort(shards);
  return shards;
}

PendingShards::PendingShards(World& world, const std::string& pattern)
    : world_(world), pattern_(pattern), hidden_(world, world.is_root() ? neighbour_of(pattern) : "") {
  if (NameParts(pattern).after.find(kMark) != std::string::npos)
    throw UsageError(pattern + ": {} stands for a shard's number, and is there twice. Write it once.");
  if (world.is_root()) {
    for (const fs::path& shard : existing_shards(pattern)) check_replaceable(shard, shard);
    if (mkdir(hidden_.path().c_str(), 0777) != 0) {
      throw_system_error(pattern, "create the shards",
                         "Check that their folder, or the one above it, exists and may be written to.");
    }
  }
  world.sync();
  if (access(hidden_.path().c_str(), W_OK) != 0)
    throw_system_error(pattern, "write from every rank", "Put the shards in a folder that all hosts share.");
  world.sync();
}

std::string PendingShards::hidden_path(std::uint64_t number) const {
  return fmt::format("{}/.new-{}", hidden_.path(), number);
}

// Whichever rank comes first creates the file.
const File& PendingShards::file(std::uint64_t number) {
  if (file_.is_open() && number == file_number_) return file_;
  close_file();
  file_number_ = number;
  file_ = File(open(hidden_path(number).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), pattern_);
  // A rank that has failed removes the folder, and then its error is the one to report.
  if (!file_.is_open() && errno == ENOENT) {
    throw Error(
        pattern_ + ": the hidden folder of the shards was removed. Check that no other job writes them.",
        ExitCode::kFailed, World::kNowhere - 1);
  }
  if (!file_.is_open())
    throw_system_error(pattern_, "create a shard", "Free some space there, or write elsewhere.");
  return file_;
}

void PendingShards::close_file() {
  if (file_.is_open()) std::exchange(file_, File()).sync();
}

void PendingShards::reopen() {
  close_file();
  world_.sync();
}

void PendingShards::commit(std::uint64_t count) {
  reopen();
  if (world_.is_root()) {
    put_in_place(count);
    hidden_.remove();
  }
  world_.sync();
}

void PendingShards::put_in_place(std::uint64_t count) const {
  const fs::path hidden = hidden_.path();
  const fs::path folder = has_folder(pattern_) ? folder_of(pattern_) : hidden;
  const NameParts parts(pattern_);
  std::vector<std::pair<fs::path, fs::path>> moves;
  for (const fs::path& older : existing_shards(pattern_))
    moves.emplace_back(older, hidden / fmt::format(".old-{}", moves.size()));
  for (std::uint64_t number = count; number-- > 0;) {
    moves.emplace_back(hidden_path(number), folder / parts.of(number, count));
    if (struct stat older{}; stat(moves.back().second.c_str(), &older) == 0)
      chmod(moves.back().first.c_str(), (older.st_mode & 0777) | S_IRUSR | S_IWUSR);
  }
  if (folder == hidden) moves.emplace_back(hidden, folder_of(pattern_));
  rename_all(moves, pattern_);
  sync_folder(folder_of(pattern_));
  if (folder == hidden) sync_folder(folder_of(hidden));
}

}  // namespace rankfold

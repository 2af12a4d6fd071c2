#include "rankfold/io/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "rankfold/base/hash.h"
#include "rankfold/base/units.h"
#include "rankfold/comm/traffic.h"
#include "rankfold/io/compression.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

// Enough for a table's header, and for the first block of any compressed format.
constexpr std::size_t kPipeHead = kMiB;

using Status = struct stat;

std::int64_t modified(const Status& status) {
  return (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec;
}

void refuse_archive(const std::string& path) {
  constexpr std::array kEndings{".tar", ".tgz", ".tbz2", ".txz", ".zip", ".7z", ".rar"};
  if (std::ranges::any_of(
          kEndings, [&](const char* ending) { return has_ending(without_compression(path), ending); })) {
    throw Error(path + ": this is an archive, which rankfold does not read. Unpack it, and pass the folder.");
  }
}

std::vector<std::string> glob_matches(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> names_in(const std::string& path) {
  DIR* const folder = opendir(path.c_str());
  if (folder == nullptr) throw_system_error(path, "list the folder", "Check its permissions.");
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] != '.' && entry->d_name[0] != '_') names.emplace_back(entry->d_name);
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

// What the root found under a named file, a folder or a glob, for the other hosts to compare.
struct Sighting {
  std::string path;
  bool is_glob;
  std::int64_t modified;
  std::uint64_t content;  // A file's size, or a hash of the names.
};

std::uint64_t hash_names(const std::vector<std::string>& names) { return hash_bytes(pack(names)); }

// A shared folder has the same time everywhere, and so is not listed again.
bool looks_the_same(const Sighting& seen) {
  if (seen.is_glob) return hash_names(glob_matches(seen.path)) == seen.content;
  Status status{};
  if (stat(seen.path.c_str(), &status) != 0) return false;
  const bool same_time = modified(status) == seen.modified;
  if (S_ISDIR(status.st_mode)) return same_time || hash_names(names_in(seen.path)) == seen.content;
  return same_time && static_cast<std::uint64_t>(status.st_size) == seen.content;
}

// Files that only another host has would be left out without a word.
void compare_hosts(World& world, const std::vector<Sighting>& sightings) {
  const std::span<const int> leaders = host_leaders(world);
  if (ranks_on_host(world) == world.ranks()) return;
  std::string bytes = pack(sightings);
  world.broadcast(bytes);
  if (!world.is_root() && leaders[static_cast<std::size_t>(world.rank())] == world.rank()) {
    for (const Sighting& seen : unpack<std::vector<Sighting>>(bytes)) {
      if (looks_the_same(seen)) continue;
      throw Error(
          fmt::format("{}: {} does not see there what the first host sees. Put the input on a file "
                      "system that all hosts share, and leave it at rest.",
                      seen.path, host_name()));
    }
  }
  world.sync();
}

class Lister {
 public:
  void add_name(const std::string& name) {
    const std::size_t before = files.size();
    if (name == "-") {
      Status status{};
      fstat(STDIN_FILENO, &status);
      add_pipe(name, File(dup(STDIN_FILENO), "standard input"), status);
    } else if (access(name.c_str(), F_OK) != 0 && name.find_first_of("*?[") != std::string::npos) {
      add_glob(name);
    } else {
      add_path(name, true);
      if (files.size() > before && files.back().path == name && !files.back().is_pipe)
        sightings.push_back({name, false, files.back().modified, files.back().size});
    }
    if (files.size() == before) {
      throw Error(name +
                  ": there are no files there that this job reads (names that start with . or _ are "
                  "skipped). Check the path.");
    }
    for (std::size_t file = before; file < files.size(); ++file) refuse_archive(files[file].path);
  }

  Inputs::FolderFilter filter;
  std::vector<InputFile> files;
  std::map<std::size_t, File> pipes;
  std::vector<Sighting> sightings;

 private:
  void add_glob(const std::string& pattern) {
    const std::vector<std::string> paths = glob_matches(pattern);
    if (paths.empty()) throw Error(pattern + ": no file matches this pattern. Check the path.");
    sightings.push_back({pattern, true, 0, hash_names(paths)});
    for (const std::string& path : paths) add_path(path, true);
  }

  void add_path(const std::string& path, bool named) {
    Status status{};
    if (stat(path.c_str(), &status) != 0)
      throw_system_error(path, "open", "Check the path and its permissions.");
    if (S_ISDIR(status.st_mode)) {
      const auto before = std::ssize(files);
      add_folder(path, status);
      if (named && filter) {
        std::vector<InputFile> found(files.begin() + before, files.end());
        files.erase(files.begin() + before, files.end());
        filter(found);
        files.insert(files.end(), found.begin(), found.end());
      }
      return;
    }
    if (S_ISREG(status.st_mode) && !is_descriptor_path(path)) {
      files.push_back({path,
                       static_cast<std::uint64_t>(status.st_size),
                       modified(status),
                       status.st_dev,
                       status.st_ino,
                       false,
                       {}});
    } else if (named) {
      add_pipe(path, File(path, O_RDONLY), status);
    }
  }

  void add_pipe(const std::string& path, File pipe, const Status& status) {
    std::string head(kPipeHead, '\0');
    head.resize(pipe.read(head.data(), head.size()));
    // A terminal would wait for a second end of input.
    pipes.emplace(files.size(), head.size() < kPipeHead ? File() : std::move(pipe));
    files.push_back({path, 0, 0, status.st_dev, status.st_ino, true, std::move(head)});
  }

  void add_folder(const std::string& path, const Status& status) {
    const std::pair identity(status.st_dev, status.st_ino);
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) return;  // A link back up the tree.
    const std::vector<std::string> names = names_in(path);
    sightings.push_back({path, false, modified(status), hash_names(names)});
    const std::string prefix = path.ends_with('/') ? path : path + '/';
    ancestors_.push_back(identity);
    for (const std::string& name : names) add_path(prefix + name, false);
    ancestors_.pop_back();
  }

  std::vector<std::pair<dev_t, ino_t>> ancestors_;
};

}  // namespace

void refuse_binary(const std::string& name, std::string_view head) {
  constexpr std::array<std::pair<std::string_view, const char*>, 6> kKinds{{
      {"\x1F\x8B", "gzip data. End its name in .gz, or unpack it"},
      {"\x28\xB5\x2F\xFD", "zstd data. End its name in .zst, or unpack it"},
      {"PK\x03\x04", "a workbook, a document or a zip archive. Save it as CSV or text, or unpack it"},
      {"\xD0\xCF\x11\xE0", "a workbook or a document. Save it as CSV or text"},
      {"PAR1\x15", "Parquet. Convert it to CSV"},
      {"\x89HDF", "HDF5. End its name in .h5, and name a column"},
  }};
  for (const auto& [start, advice] : kKinds) {
    if (head.starts_with(start)) throw Error(fmt::format("{}: this is not text, but {}.", name, advice));
  }
}

Inputs::Inputs(World& world, const std::vector<std::string>& names, ReadOptions options,
               const FolderFilter& filter)
    : options_(std::move(options)) {
  std::string listing;
  Lister lister;
  if (world.is_root()) {
    if (std::ranges::count(names, "-") > 1)
      throw UsageError("standard input can be read only once. Pass - once.");
    lister.filter = filter;
    for (const std::string& name : names) lister.add_name(name);
    listing = pack(lister.files);
    unread_pipes_ = std::move(lister.pipes);
  }
  world.broadcast(listing);
  files_ = unpack<std::vector<InputFile>>(listing);
  compare_hosts(world, lister.sightings);
}

std::string Inputs::describe() const {
  const std::size_t others = files_.size() - 1;
  return files_.front().name() + (others > 0 ? " and " + format_count(others, "more file") : "");
}

bool Inputs::is_stream(std::size_t file) const {
  return files_[file].is_pipe || !options_.encoding.empty() ||
         compression_of(files_[file].path) != Compression::kNone;
}

std::string Inputs::head(std::size_t file, std::size_t size) const {
  const InputFile& input = files_[file];
  const std::unique_ptr<ByteStream> stream =
      input.is_pipe ? decoded(file, file_stream(File(), input.pipe_head)) : open_stream(file);
  const bool is_whole = !input.is_pipe || input.pipe_head.size() < kPipeHead;
  if (!is_stream(file)) size = std::min<std::uint64_t>(size, input.size);
  std::string text(size + 3, '\0');
  std::size_t filled = 0;
  try {
    while (const std::size_t count = stream->read_some(std::span(text).subspan(filled))) {
      filled += count;
      if (filled == text.size()) break;
    }
  } catch (const Error&) {
    // The copy of a pipe's head may end within a character or a compressed block.
    if (is_whole) throw;
  }
  text.resize(filled);
  return text.substr(bom_length(text), size);
}

std::unique_ptr<ByteStream> Inputs::open_stream(std::size_t file) const {
  const InputFile& input = files_[file];
  if (!input.is_pipe) return decoded(file, file_stream(open(file), {}));
  auto pipe = unread_pipes_.extract(file);
  if (pipe.empty()) {
    throw Error(input.name() +
                ": this job reads its input twice, which a pipe does not allow. Save it to a file.");
  }
  return decoded(file, file_stream(std::move(pipe.mapped()), input.pipe_head));
}

std::unique_ptr<ByteStream> Inputs::decoded(std::size_t file, std::unique_ptr<ByteStream> raw) const {
  const InputFile& input = files_[file];
  auto stream = decompressed(std::move(raw), compression_of(input.path), input.name());
  return options_.encoding.empty() ? std::move(stream)
                                   : converted(std::move(stream), options_.encoding, input.name());
}

File Inputs::open(std::size_t file) const {
  const std::string& path = files_[file].path;
  File opened(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (!opened.is_open()) {
    throw_system_error(path, "open",
                       "Check its permissions, and that it stays in place and every host can see it.");
  }
  check_unchanged(file, opened);
  return opened;
}

void Inputs::check_unchanged(std::size_t file, const File& opened) const {
  const InputFile& input = files_[file];
  Status status{};
  if (fstat(opened.descriptor(), &status) != 0)
    throw_system_error(input.path, "read", "Check the file and its disk.");
  if (static_cast<std::uint64_t>(status.st_size) != input.size || modified(status) != input.modified) {
    throw Error(input.path +
                ": the file changed during the job, or the hosts see different files by this name. "
                "Run again on a file that is at rest and shared by all hosts.");
  }
}

}  // namespace rankfold

#include "rankfold/io/input/listing.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "rankfold/io/compression.h"
#include "rankfold/io/input/file_status.h"
#include "rankfold/io/input/survey.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

// Enough for a table's header, and for the first block of any compressed format.
constexpr std::size_t kPipeHead = kMiB;
// Bounds what the other ranks hold while they help.
constexpr std::size_t kSpotsAtOnce = 16384;

void refuse_archive(InputPath path) {
  constexpr std::array kEndings{".tar", ".tgz", ".tbz2", ".txz", ".zip", ".7z", ".rar"};
  if (std::ranges::any_of(
          kEndings, [&](const char* ending) { return has_ending(without_compression(path), ending); })) {
    throw Error(path + ": this is an archive, which rankfold does not read. Unpack it, and pass the folder.");
  }
}

bool is_glob(const std::string& name) {
  return name.find_first_of("*?[") != std::string::npos && access(name.c_str(), F_OK) != 0;
}

// An InputFile on its way to the other ranks.
struct Entry {
  std::size_t path_size;
  std::uint64_t size;
  std::int64_t modified;
};

using NumberedPipes = std::vector<std::pair<std::size_t, Listing::Pipe>>;

// A later job of the same process would take what is left of it for the whole. A named pipe or a terminal may
// have new text by then.
void refuse_second_opening(std::string_view path, const File& pipe, const struct stat& status) {
  static std::set<std::pair<dev_t, ino_t>> opened;
  struct statfs system{};
  fstatfs(pipe.descriptor(), &system);
  const bool is_used_up =
      system.f_type == PIPEFS_MAGIC || (S_ISREG(status.st_mode) && lseek(pipe.descriptor(), 0, SEEK_CUR) > 0);
  if (opened.emplace(status.st_dev, status.st_ino).second || !is_used_up) return;
  throw Error(std::string(path == "-" ? "standard input" : path) +
              ": it has been read already, and a pipe can be read only once. Save it to a file.");
}

}  // namespace

// Runs on the root. It explores the tree level by level, since a level can be shared out. It then walks the
// tree in the order of the names, so that the first fault in that order is the one reported.
class Listing::Builder {
 public:
  Builder(Listing& listing, const FolderFilter& filter) : listing_(listing), filter_(filter) {}

  void build(const std::vector<std::string>& names, const LookAt& look_at) {
    if (std::ranges::count(names, "-") > 1)
      throw UsageError("standard input can be read only once. Pass - once.");
    std::vector<Name> planted;
    planted.reserve(names.size());
    for (const std::string& name : names) planted.push_back(plant(name));
    explore(look_at);
    for (const Name& name : planted) add_name(name);
  }

  // Moves the paths into the listing, and returns the rest of what the ranks need.
  std::string finish() {
    std::vector<Entry> entries;
    entries.reserve(files_.size());
    for (const InputFile& file : files_) {
      listing_.paths_ += file.path;
      entries.push_back({file.path.size(), file.size, file.modified});
    }
    listing_.paths_.shrink_to_fit();
    return pack(NumberedPipes(listing_.pipes_.begin(), listing_.pipes_.end()), entries);
  }

  const std::vector<Sighting>& sightings() const { return sightings_; }

 private:
  struct Range {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  struct Node {
    Spot spot;
    Look look;
    Range children;
  };

  struct Name {
    std::string text;
    std::optional<Sighting> glob;
    Range nodes;
  };

  Name plant(const std::string& text) {
    Name name{text, std::nullopt, {nodes_.size()}};
    if (is_glob(text)) {
      std::vector<std::string> matches = glob_matches(text);
      name.glob = Sighting::of_glob(text, matches);
      for (std::string& path : matches) nodes_.push_back({{std::move(path)}, {}, {}});
    } else if (text != "-") {
      nodes_.push_back({{text}, {}, {}});
    }
    name.nodes.end = nodes_.size();
    return name;
  }

  void explore(const LookAt& look_at) {
    for (std::size_t next = 0; next < nodes_.size();) {
      std::vector<Spot> spots;
      for (std::size_t at = next; at < std::min(next + kSpotsAtOnce, nodes_.size()); ++at)
        spots.push_back(nodes_[at].spot);
      for (Look& look : look_at(spots)) {
        Node& node = nodes_[next++];
        node.look = std::move(look);
        if (node.look.kind == Look::Kind::kFolder) branch(node);
      }
    }
  }

  void branch(Node& folder) {
    const std::string& path = folder.spot.path;
    const std::string prefix = path.ends_with('/') ? path : path + '/';
    folder.children.first = nodes_.size();
    for (const std::string& name : std::exchange(folder.look.texts, {}))
      nodes_.push_back({{prefix + name, folder.spot.depth + 1}, {}, {}});
    folder.children.end = nodes_.size();
  }

  void add_name(const Name& name) {
    const std::size_t before = files_.size();
    if (name.text == "-") {
      add_pipe("-", File(dup(STDIN_FILENO), "standard input"));
    } else if (name.glob) {
      if (name.nodes.first == name.nodes.end)
        throw Error(name.text + ": no file matches this pattern. Check the path.");
      sightings_.push_back(*name.glob);
    } else if (const Look& look = nodes_[name.nodes.first].look; look.kind == Look::Kind::kFile) {
      sightings_.push_back(Sighting::of(name.text, look));
    }
    for (std::size_t at = name.nodes.first; at < name.nodes.end; ++at) add_named(nodes_[at]);
    if (files_.size() == before) {
      throw Error(name.text +
                  ": there are no files there that this job reads (names that start with . or _ are "
                  "skipped). Check the path.");
    }
    for (std::size_t file = before; file < files_.size(); ++file) refuse_archive(files_[file].path);
  }

  void add_named(const Node& node) {
    if (node.look.kind == Look::Kind::kSpecial)
      return add_pipe(node.spot.path, File(node.spot.path, O_RDONLY));
    std::vector<InputFile> found;
    collect(node, found);
    if (node.look.kind == Look::Kind::kFolder && filter_) filter_(found);
    files_.insert(files_.end(), found.begin(), found.end());
  }

  void collect(const Node& node, std::vector<InputFile>& found) {
    const Look& look = node.look;
    if (look.kind == Look::Kind::kFailed) throw Error(look.texts.front());
    if (look.kind == Look::Kind::kFile) found.push_back({{node.spot.path}, look.content, look.modified});
    if (look.kind == Look::Kind::kFolder) sightings_.push_back(Sighting::of(node.spot.path, look));
    for (std::size_t at = node.children.first; at < node.children.end; ++at) collect(nodes_[at], found);
  }

  void add_pipe(std::string_view path, File pipe) {
    FileStatus status{};
    fstat(pipe.descriptor(), &status);
    refuse_second_opening(path, pipe, status);
    std::string head(kPipeHead, '\0');
    head.resize(pipe.read(head.data(), head.size()));
    const bool has_more = head.size() == kPipeHead;
    listing_.pipes_.emplace(files_.size(), Pipe{std::move(head), has_more, status.st_dev, status.st_ino});
    // A terminal would wait for a second end of input.
    listing_.unread_pipes_.emplace(files_.size(), has_more ? std::move(pipe) : File());
    files_.push_back({{path}, 0, 0, true});
  }

  Listing& listing_;
  const FolderFilter& filter_;
  std::deque<Node> nodes_;  // They never move, since `files_` holds views of their paths.
  std::vector<InputFile> files_;
  std::vector<Sighting> sightings_;
};

Listing::Listing(World& world, Memory& memory, const std::vector<std::string>& names,
                 const FolderFilter& filter)
    : lease_(memory) {
  std::string bytes;
  {
    Builder builder(*this, filter);
    survey(world, [&](const LookAt& look_at) { builder.build(names, look_at); });
    compare_hosts(world, builder.sightings());
    bytes = builder.finish();
  }
  world.broadcast(paths_);
  world.broadcast(bytes);
  auto [pipes, entries] = unpack<std::pair<NumberedPipes, std::vector<Entry>>>(bytes);
  pipes_ = {std::make_move_iterator(pipes.begin()), std::make_move_iterator(pipes.end())};
  lease_.resize(paths_.size() + (entries.size() * sizeof(InputFile)));
  files_.reserve(entries.size());
  for (std::string_view rest = paths_; const Entry& entry : entries) {
    files_.push_back(
        {{rest.substr(0, entry.path_size)}, entry.size, entry.modified, pipes_.contains(files_.size())});
    rest.remove_prefix(entry.path_size);
  }
}

// Another host may have listed the file, under another device number. Its size and time single it out.
bool Listing::includes(const std::string& path) const {
  StatusReader reader;
  const std::optional<FileStatus> wanted = reader.read(path);
  if (!wanted || !S_ISREG(wanted->st_mode)) return false;
  const auto is_this_pipe = [&](const auto& numbered) {
    return numbered.second.device == wanted->st_dev && numbered.second.inode == wanted->st_ino;
  };
  const auto is_this_file = [&](const InputFile& file) {
    if (file.size != static_cast<std::uint64_t>(wanted->st_size) || file.modified != modified(*wanted))
      return false;
    const std::optional<FileStatus> status = reader.read(file.path);
    return status && is_same_file(*status, *wanted);
  };
  return std::ranges::any_of(pipes_, is_this_pipe) || std::ranges::any_of(files_, is_this_file);
}

File Listing::take_pipe(std::size_t file) const {
  auto pipe = unread_pipes_.extract(file);
  if (pipe.empty()) {
    throw Error(files_[file].name() +
                ": this job reads its input twice, which a pipe does not allow. Save it to a file.");
  }
  return std::move(pipe.mapped());
}

}  // namespace rankfold

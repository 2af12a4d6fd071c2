#include "rankfold/io/input/survey.h"

#include <dirent.h>
#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <span>

#include "rankfold/base/file.h"
#include "rankfold/base/hash.h"
#include "rankfold/comm/traffic.h"
#include "rankfold/io/input/file_status.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

// Fewer spots than this are not worth two collectives.
constexpr std::size_t kFewestShared = 16;

std::vector<std::string> names_in(const std::string& path) {
  DIR* const folder = opendir(path.c_str());
  if (folder == nullptr) throw_system_error(path, "list the folder", "Check its permissions.");
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    // Hugo's front pages are the one kind of content whose name starts so.
    if ((name[0] != '.' && name[0] != '_') || name == "_index.md") names.emplace_back(name);
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

std::uint64_t hash_names(const std::vector<std::string>& names) { return hash_bytes(pack(names)); }

// Device numbers differ between hosts, so the rank that found the folder looks at those above it itself.
bool leads_back_up(const Spot& spot, const FileStatus& folder) {
  std::string above = spot.path;
  for (std::uint32_t level = 0; level < spot.depth; ++level) {
    above.resize(above.rfind('/', above.size() - 2) + 1);
    if (FileStatus status{}; stat(above.c_str(), &status) == 0 && is_same_file(status, folder)) return true;
  }
  return false;
}

class Surveyor {
 public:
  explicit Surveyor(World& world) : world_(world) {}

  std::vector<Look> lead(const std::vector<Spot>& spots) {
    std::vector<Look> looks(spots.size());
    const bool is_shared = world_.ranks() > 1 && spots.size() >= kFewestShared;
    if (is_shared) {
      std::string request = pack(spots);
      world_.broadcast(request);
      for (std::size_t rank = 0; const std::string& answer : world_.gather(look_at_share(spots))) {
        for (std::size_t at = rank++; Look & look : unpack<std::vector<Look>>(answer))
          looks[std::exchange(at, at + world_.ranks())] = std::move(look);
      }
    }
    for (std::size_t at = 0; at < spots.size(); ++at) {
      if (looks[at].kind == Look::Kind::kFailed || looks[at].kind == Look::Kind::kSpecial)
        looks[at] = look_at(spots[at]);
    }
    return looks;
  }

  // Until the root sends an empty request.
  void help() {
    for (std::string request; world_.broadcast(request), !request.empty();)
      world_.gather(look_at_share(unpack<std::vector<Spot>>(request)));
  }

 private:
  // Neighbours cost about the same, so the spots are dealt in turn.
  std::string look_at_share(const std::vector<Spot>& spots) {
    std::vector<Look> looks;
    for (auto at = static_cast<std::size_t>(world_.rank()); at < spots.size(); at += world_.ranks())
      looks.push_back(look_at(spots[at]));
    return pack(looks);
  }

  Look look_at(const Spot& spot) {
    world_.poll();
    Look look;
    look.rank = world_.rank();
    if (!world_.is_root() && is_descriptor_path(spot.path)) return look;
    try {
      fill_in(look, spot);
    } catch (const Error& error) {
      look.texts = {error.what()};
    }
    return look;
  }

  void fill_in(Look& look, const Spot& spot) {
    const std::optional<FileStatus> status = reader_.read(spot.path);
    if (!status) throw_system_error(spot.path, "open", "Check the path and its permissions.");
    look.modified = modified(*status);
    if (!S_ISDIR(status->st_mode)) {
      const bool is_file = S_ISREG(status->st_mode) && !is_descriptor_path(spot.path);
      look.kind = is_file ? Look::Kind::kFile : Look::Kind::kSpecial;
      look.content = static_cast<std::uint64_t>(status->st_size);
    } else if (leads_back_up(spot, *status)) {
      look.kind = Look::Kind::kLoop;
    } else {
      look.texts = names_in(spot.path);
      look.content = hash_names(look.texts);
      look.kind = Look::Kind::kFolder;
    }
  }

  World& world_;
  StatusReader reader_;
};

// A shared folder has the same time everywhere, and so is not listed again.
bool looks_the_same(const Sighting& seen, StatusReader& reader) {
  if (seen.is_glob) return hash_names(glob_matches(seen.path)) == seen.content;
  const std::optional<FileStatus> status = reader.read(seen.path);
  if (!status) return false;
  const bool same_time = modified(*status) == seen.modified;
  if (S_ISDIR(status->st_mode)) return same_time || hash_names(names_in(seen.path)) == seen.content;
  return same_time && static_cast<std::uint64_t>(status->st_size) == seen.content;
}

}  // namespace

void survey(World& world, const std::function<void(const LookAt& look_at)>& lead) {
  Surveyor surveyor(world);
  if (!world.is_root()) return surveyor.help();
  lead([&](const std::vector<Spot>& spots) { return surveyor.lead(spots); });
  std::string no_more;
  world.broadcast(no_more);
}

std::vector<std::string> glob_matches(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  std::ranges::sort(paths);
  return paths;
}

Sighting Sighting::of_glob(const std::string& pattern, const std::vector<std::string>& matches) {
  return {pattern, true, 0, 0, hash_names(matches)};
}

// The ranks of each host share the sightings out among themselves.
void compare_hosts(World& world, const std::vector<Sighting>& sightings) {
  const std::span<const int> leaders = host_leaders(world);
  const std::size_t neighbours = ranks_on_host(world);
  if (neighbours == world.ranks()) return;
  std::string bytes = pack(sightings);
  world.broadcast(bytes);
  const auto all = unpack<std::vector<Sighting>>(bytes);
  const auto rank = static_cast<std::size_t>(world.rank());
  StatusReader reader;
  const auto place = static_cast<std::size_t>(std::ranges::count(leaders.first(rank), leaders[rank]));
  for (std::size_t at = all.size() * place / neighbours; at < all.size() * (place + 1) / neighbours; ++at) {
    const int witness = leaders[static_cast<std::size_t>(all[at].rank)];
    if (witness == leaders[rank] || looks_the_same(all[at], reader)) continue;
    throw Error(fmt::format("{}: {} does not see there what {} sees. Put the input on a file system that all "
                            "hosts share, and leave it at rest.",
                            all[at].path, host_name(),
                            witness == 0 ? "the first host" : fmt::format("the host of rank {}", witness)),
                ExitCode::kFailed, at);
  }
  world.sync();
}

}  // namespace rankfold

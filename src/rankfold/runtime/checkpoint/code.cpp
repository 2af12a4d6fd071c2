#include "rankfold/runtime/checkpoint/code.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <sstream>

#include "rankfold/base/file.h"
#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

// The executable, or a shared library.
struct LoadedObject {
  std::string path;  // Empty for the executable.
  std::string build_id;
  std::vector<std::string> needed;  // File names.
  bool holds_rankfold = false;
};

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

template <class T>
const T* at_address(std::uintptr_t address) {
  return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::string find_build_id(std::string_view notes, std::size_t alignment) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto note = load<ElfW(Nhdr)>(notes.data());
    const std::size_t start = divide_up(sizeof note + note.n_namesz, alignment) * alignment;
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU"))
      return std::string(notes.substr(start, note.n_descsz));
    notes.remove_prefix(std::min(notes.size(), divide_up(start + note.n_descsz, alignment) * alignment));
  }
  return {};
}

std::vector<std::string> needed_libraries(const ElfW(Dyn) * entries, std::uintptr_t base) {
  std::uintptr_t strings = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  // Some loaders leave the address as it is in the file.
  if (strings < base) strings += base;
  std::vector<std::string> names;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) names.push_back(file_name(at_address<char>(strings + entry->d_un.d_val)));
  }
  return names;
}

int add_loaded_object(dl_phdr_info* info, std::size_t /*size*/, void* objects) {
  static const char anchor = 0;
  LoadedObject& object = static_cast<std::vector<LoadedObject>*>(objects)->emplace_back();
  object.path = info->dlpi_name;
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
    if (reinterpret_cast<std::uintptr_t>(&anchor) - start < segment.p_memsz) object.holds_rankfold = true;
    if (segment.p_type == PT_DYNAMIC)
      object.needed = needed_libraries(at_address<ElfW(Dyn)>(start), info->dlpi_addr);
    if (segment.p_type == PT_NOTE && object.build_id.empty())
      object.build_id =
          find_build_id({at_address<char>(start), segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
  }
  return 0;
}

// By file name. Not all that is loaded counts, since MPI's plug-ins depend on the ranks and the hosts.
std::map<std::string, LoadedObject> objects_of_program() {
  std::vector<LoadedObject> loaded;
  dl_iterate_phdr(add_loaded_object, &loaded);
  loaded.front().path.clear();
  const std::string engine = file_name(std::ranges::find_if(loaded, &LoadedObject::holds_rankfold)->path);
  std::vector<std::string> wanted{"", engine};
  for (const LoadedObject& object : loaded) {
    if (std::ranges::count(object.needed, engine) > 0) wanted.push_back(file_name(object.path));
  }
  std::map<std::string, LoadedObject> objects;
  while (!wanted.empty()) {
    const std::string name = std::move(wanted.back());
    wanted.pop_back();
    const auto found =
        std::ranges::find(loaded, name, [](const LoadedObject& o) { return file_name(o.path); });
    if (found == loaded.end() || is_system_file(found->path) || !objects.emplace(name, *found).second)
      continue;
    wanted.insert(wanted.end(), found->needed.begin(), found->needed.end());
  }
  return objects;
}

std::uint64_t hash_file(World& world, const std::string& path, std::uint64_t hash) {
  const File file(path, O_RDONLY);
  std::string piece(64 * kKiB, '\0');
  for (std::size_t size = piece.size(); size == piece.size(); world.poll()) {
    size = file.read(piece.data(), piece.size());
    hash = hash_bytes({piece.data(), size}, hash);
  }
  return hash;
}

std::string code_line(std::uint64_t hash, std::string name) {
  std::ranges::replace(name, '\n', ' ');
  return fmt::format("{:016x} {}\n", hash, name);
}

}  // namespace

std::string describe_program(World& world) {
  std::string code;
  if (world.is_root()) {
    for (const auto& [name, object] : objects_of_program()) {
      // The linker's hash tells the code that runs from a library that has replaced it since it was loaded.
      std::uint64_t hash = hash_bytes(object.build_id);
      const std::string path = name.empty() ? "/proc/self/exe" : object.path;
      if (access(path.c_str(), R_OK) == 0) hash = hash_file(world, path, hash);
      code += code_line(hash, name.empty() ? "the program" : name);
    }
  }
  world.broadcast(code);
  return code;
}

std::string describe_files(World& world, const std::vector<NamedFiles>& named) {
  std::string code;
  for (const auto& [word, paths] : named) {
    std::uint64_t hash = 0;
    for (const std::string& path : paths) hash = hash_file(world, path, hash);
    code += code_line(hash, word);
  }
  world.broadcast(code);
  return code;
}

std::optional<std::string> find_changed_code(const std::string& then, const std::string& now) {
  for (const auto& [one, other] : {std::tie(then, now), std::tie(now, then)}) {
    std::istringstream lines(one);
    for (std::string line; std::getline(lines, line);) {
      if (other.find(line + '\n') == std::string::npos) return line.substr(line.find(' ') + 1);
    }
  }
  return std::nullopt;
}

}  // namespace rankfold

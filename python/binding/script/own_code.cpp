#include "binding/script/own_code.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "binding/keywords/options.h"
#include "rankfold/base/hash.h"

namespace rankfold::python {
namespace {

namespace fs = std::filesystem;

fs::path folder_of_module(const char* name) {
  return fs::path(path_of(py::module_::import(name).attr("__file__"))).parent_path();
}

bool is_installed(const fs::path& file) {
  static const std::string kLibrary = folder_of_module("random") / "";
  static const std::string kRankfold = folder_of_module("rankfold") / "";
  const std::string& path = file.native();
  return path.starts_with(kLibrary) || path.starts_with(kRankfold) ||
         path.find("/site-packages/") != std::string::npos ||
         path.find("/dist-packages/") != std::string::npos;
}

// Empty if the module has none.
fs::path file_of(const py::dict& variables) {
  const py::object file = variables.attr("get")("__file__");
  return py::isinstance<py::str>(file) && py::len(file) > 0 ? path_of(file) : "";
}

std::string contents_of(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

// The first parts of the absolute names that `source` imports anywhere.
std::set<std::string> imported_by(const std::string& source) {
  const py::module_ ast = py::module_::import("ast");
  std::set<std::string> names;
  const auto add = [&](const py::handle& dotted) {
    const auto name = dotted.cast<std::string>();
    names.insert(name.substr(0, name.find('.')));
  };
  try {
    for (const py::handle node : ast.attr("walk")(ast.attr("parse")(py::bytes(source)))) {
      if (py::isinstance(node, ast.attr("Import"))) {
        for (const py::handle alias : node.attr("names")) add(alias.attr("name"));
      } else if (py::isinstance(node, ast.attr("ImportFrom")) && node.attr("level").cast<int>() == 0) {
        add(node.attr("module"));
      }
    }
  } catch (const py::error_already_set& error) {
    // A file that does not parse imports nothing.
    if (!error.matches(PyExc_Exception)) throw;
  }
  return names;
}

class OwnFiles {
 public:
  std::uint64_t digest() {
    const py::dict modules = py::module_::import("sys").attr("modules").attr("copy")();
    for (const auto& [name, module] : modules) {
      if (!PyModule_Check(module.ptr())) continue;
      const auto variables = py::reinterpret_borrow<py::dict>(PyModule_GetDict(module.ptr()));
      if (is_own_module(variables)) add_file(file_of(variables));
    }
    return digest_;
  }

 private:
  // A file counts as it was first seen, and wherever it lies.
  void add_file(const fs::path& file) {
    std::error_code ignored;
    if (!names_.insert(file).second || !fs::is_regular_file(file, ignored)) return;
    if (!files_.insert(fs::canonical(file, ignored)).second) return;
    const std::string contents = contents_of(file);
    digest_ += hash_bytes(contents, hash_bytes(file.filename().native()));
    if (file.extension() == ".so") return;
    for (const std::string& name : imported_by(contents)) add_module(name);
  }

  // A package counts with all its modules.
  void add_module(const std::string& name) {
    const py::object spec =
        py::module_::import("importlib.machinery").attr("PathFinder").attr("find_spec")(name);
    if (spec.is_none()) return;
    const py::object folders = spec.attr("submodule_search_locations");
    if (folders.is_none()) {
      if (const fs::path file = path_of(spec.attr("origin")); !is_installed(file)) add_file(file);
      return;
    }
    for (const py::handle location : folders) {
      const fs::path folder = fs::path(path_of(location)) / "";
      if (is_installed(folder) || !names_.insert(folder).second) continue;
      std::error_code ignored;
      for (const fs::directory_entry& entry :
           fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, ignored)) {
        if (entry.path().extension() == ".py") add_file(entry.path());
      }
    }
  }

  std::set<fs::path> names_;
  std::set<fs::path> files_;
  std::uint64_t digest_ = 0;
};

}  // namespace

bool is_own_module(const py::dict& variables) {
  if (py::str("__main__").equal(variables.attr("get")("__name__"))) return true;
  const fs::path file = file_of(variables);
  return !file.empty() && !is_installed(file);
}

std::uint64_t digest_of_own_files() {
  static OwnFiles files;
  return files.digest();
}

}  // namespace rankfold::python

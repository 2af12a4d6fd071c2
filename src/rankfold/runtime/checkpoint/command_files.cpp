#include "rankfold/runtime/checkpoint/command_files.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <string_view>
#include <utility>

#include "rankfold/base/file.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

using Variables = std::map<std::string, std::string>;

// A word of the shell's, without its quotes and with its variables replaced.
struct ShellWord {
  std::string text;
  bool is_quoted = false;
  bool is_pattern = false;
};

std::string value_of(const Variables& variables, const std::string& name) {
  if (variables.contains(name)) return variables.at(name);
  const char* const value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

// Takes NAME or {NAME} from the text after a $.
std::string take_variable(std::string_view& text, const Variables& variables) {
  const bool is_braced = consume(text, "{");
  const auto is_of_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string name(text.begin(), std::ranges::find_if_not(text, is_of_name));
  text.remove_prefix(name.size());
  std::string value = value_of(variables, name);
  // What is left of ${NAME:-default} is then read as the word.
  if (is_braced && value.empty() && text.starts_with(":-"))
    text.remove_prefix(2);
  else if (is_braced)
    text.remove_prefix(std::min(text.find('}'), text.size()));
  return value;
}

constexpr std::string_view kWordEnds = " \t\n;&|()<>`";

ShellWord take_word(std::string_view& text, const Variables& variables) {
  ShellWord word;
  if (text.starts_with("~/") && consume(text, "~")) word.text = value_of(variables, "HOME");
  char quote = 0;
  bool is_in_braces = false;
  while (!text.empty() && (quote != 0 || kWordEnds.find(text.front()) == std::string_view::npos)) {
    const char c = text.front();
    text.remove_prefix(1);
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
      word.is_quoted = true;
    } else if (quote != '\'' && c == '\\' && !text.empty()) {
      word.text += text.front();
      text.remove_prefix(1);
    } else if (quote != '\'' && c == '$') {
      is_in_braces = text.starts_with('{');
      word.text += take_variable(text, variables);
    } else if (c == '}' && is_in_braces) {
      is_in_braces = false;
    } else {
      word.text += c;
      word.is_pattern = word.is_pattern || (quote == 0 && (c == '*' || c == '?' || c == '['));
    }
  }
  return word;
}

class FileFinder {
 public:
  // Text that was quoted may be a command too, as after `sh -c`. Its * is more often a regular expression's.
  void search(std::string_view text, int depth = 0) {
    constexpr int kDeepest = 3;
    std::string program;
    std::string previous;
    for (bool is_first = true, is_written = false; !text.empty();) {
      if (const char c = text.front(); kWordEnds.find(c) != std::string_view::npos) {
        text.remove_prefix(1);
        is_written = is_written || c == '>';
        is_first = is_first || (!is_written && std::string_view("\n;&|(`").find(c) != std::string_view::npos);
        continue;
      }
      const ShellWord word = take_word(text, variables_);
      if (std::exchange(is_written, false)) continue;
      if (std::exchange(is_first, false)) program = word.text;
      if (program == "tee") continue;
      if (previous == "cd") folders_.push_back(folders_.back() / word.text);
      if (previous == "-m") add_python_module(word.text);
      add_word(word, depth == 0 && word.is_pattern);
      const bool has_words = word.is_quoted || word.text.find(' ') != std::string::npos;
      if (has_words && depth < kDeepest) search(word.text, depth + 1);
      previous = word.text;
    }
  }

  std::vector<NamedFiles> take() { return std::move(found_); }

 private:
  void add_word(const ShellWord& word, bool is_pattern) {
    add(word.text, is_pattern);
    // As in -fprogram.awk, --file=program.awk and SCRIPT=map.py.
    if (word.text.size() > 2 && word.text.starts_with('-')) add(word.text.substr(2));
    if (const std::size_t equals = word.text.find('='); equals != std::string::npos) {
      add(variables_[word.text.substr(0, equals)] = word.text.substr(equals + 1));
    }
  }

  void add_python_module(std::string name) {
    std::ranges::replace(name, '.', '/');
    add(name + ".py");
    add(name + "/__main__.py");
  }

  void add(const std::string& name, bool is_pattern = false) {
    std::vector<std::string> paths;
    for (const std::filesystem::path& folder : folders_) {
      paths.push_back(folder / name);
      if (glob_t matches{}; is_pattern && glob(paths.back().c_str(), 0, nullptr, &matches) == 0) {
        paths.insert(paths.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
        globfree(&matches);
      }
    }
    if (name.find('/') == std::string::npos) paths.push_back(find_program(name));
    std::erase_if(paths, [](const std::string& path) {
      return is_descriptor_path(path) || !is_file_for(R_OK, path) || is_system_file(path);
    });
    if (!paths.empty()) found_.push_back({name, std::move(paths)});
  }

  std::string find_program(const std::string& name) const {
    std::istringstream folders(value_of(variables_, "PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (std::string path = std::filesystem::path(folder) / name; is_file_for(X_OK, path)) return path;
    }
    return {};
  }

  static bool is_file_for(int use, const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), use) == 0;
  }

  std::vector<std::filesystem::path> folders_{""};  // The job's, and those that `cd` has gone to.
  Variables variables_;
  std::vector<NamedFiles> found_;
};

}  // namespace

std::vector<NamedFiles> files_named_by(const std::string& command) {
  FileFinder finder;
  finder.search(command);
  return finder.take();
}

bool is_system_file(const std::string& path) {
  constexpr std::array kFolders{"/bin/", "/sbin/",    "/lib/",      "/lib64/",   "/proc/",
                                "/sys/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/lib64/"};
  std::error_code ignored;
  const std::string real = std::filesystem::canonical(path, ignored);
  return std::ranges::any_of(kFolders, [&](const char* folder) { return real.starts_with(folder); });
}

}  // namespace rankfold

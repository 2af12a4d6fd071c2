// How a job declares its own command-line options.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace rankfold {

struct Settings;
struct TableOptions;

// What an option takes, for a caller whose values have types.
enum class ValueKind : std::uint8_t {
  kText,
  kTexts,
  kWhole,
  kNumber,
  kFlag,
  kChoice,
  kParsed,  // A text that is parsed by a function, such as a size.
};

// A variable's value when it is declared is the option's default. It must outlive the parsing.
class Arguments {
 public:
  // A declared option, to say more about it.
  class Option {
   public:
    explicit Option(CLI::Option* option) : option_(option) {}

    Option required() const;
    Option between(double least, double most) const;
    // What --help calls its value.
    Option shown_as(const std::string& placeholder) const;
    // `other` has been declared.
    Option needs(const std::string& other) const;
    Option excludes(const std::string& other) const;

   private:
    CLI::Option* option_;
  };

  Arguments(CLI::App& app, Settings& settings) : app_(app), settings_(settings) {}

  // The usual INPUT..., which Job::inputs() gives.
  Option inputs(const std::string& help = "Files, folders, quoted globs, or - for standard input");

  // For a job whose splits are costly to start: the default of --split-size, in whole MiB.
  void default_split_size(std::uint64_t bytes);

  // How tables are read: --format, --delimiter, --no-header and the rest.
  void table(TableOptions& options) { table_options(options, ""); }
  // The same for one of two tables, as in --left-format.
  void table_of_side(TableOptions& options, const std::string& side) { table_options(options, side); }
  // An option such as --where, for TableOptions::where.
  Option where(const std::string& name, std::vector<std::string>& tests, const std::string& rows = "rows");

  // A name such as "--top" or "-n,--top" is an option; one such as "LEFT" is a required positional argument.
  Option option(const std::string& name, std::string& value, const std::string& help);
  Option option(const std::string& name, std::uint64_t& value, const std::string& help);
  Option option(const std::string& name, std::optional<std::uint64_t>& value, const std::string& help);
  Option option(const std::string& name, double& value, const std::string& help);
  Option option(const std::string& name, std::optional<double>& value, const std::string& help);
  // An option that may be repeated, or the remaining positional arguments, of which there may be none.
  Option option(const std::string& name, std::vector<std::string>& values, const std::string& help);
  // `parse` gets the value as it was written, and may throw UsageError.
  Option option(const std::string& name, std::function<void(const std::string&)> parse,
                const std::string& help);
  Option flag(const std::string& name, bool& value, const std::string& help);
  // A file that the command writes beside its result. A script then refuses two commands that name the same.
  Option side_file(const std::string& name, std::string& path, const std::string& help) {
    side_files_[name] = &path;
    return option(name, path, help).shown_as("FILE");
  }

  template <class T>
  Option choice(const std::string& name, T& value, const std::vector<std::pair<std::string, T>>& choices,
                const std::string& help) {
    std::vector<std::string> names;
    std::string initial;
    for (const auto& [text, meaning] : choices) {
      names.push_back(text);
      if (meaning == value) initial = text;
    }
    return choice(
        name, names, initial, [&value, choices](std::size_t index) { value = choices[index].second; }, help);
  }

  // Of an option that was declared here.
  ValueKind kind_of(const CLI::Option* option) const { return kinds_.at(option); }
  // The variables of side_file(), by the names of their options.
  const std::map<std::string, const std::string*>& side_files() const { return side_files_; }

 private:
  // Notes the kind of the option that was just added.
  Option as(ValueKind kind, Option option);
  void table_options(TableOptions& options, const std::string& side);
  Option choice(const std::string& name, const std::vector<std::string>& names, const std::string& initial,
                std::function<void(std::size_t)> choose, const std::string& help);

  CLI::App& app_;
  Settings& settings_;
  std::map<const CLI::Option*, ValueKind> kinds_;
  std::map<std::string, const std::string*> side_files_;
};

}  // namespace rankfold

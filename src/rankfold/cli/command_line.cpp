// All use of CLI11, which is slow to compile.
#include "rankfold/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "rankfold/base/file.h"
#include "rankfold/base/units.h"
#include "rankfold/io/output/pending_shards.h"

namespace rankfold {
namespace {

using Parse = std::function<void(const std::string&)>;

std::string as_written(const std::string& word) { return word.substr(0, word.find('\0')); }

bool is_positional(const std::string& name) { return !name.starts_with('-'); }

std::string with_default(const std::string& help, const std::string& value) {
  return value.empty() ? help : fmt::format("{} (default: {})", help, value);
}

// Unlike CLI11's own conversion, this takes "010" for ten and refuses "-1".
template <class Number>
Number parse_number(const std::string& name, const std::string& text, const char* expected) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || std::isnan(static_cast<double>(number))) {
    throw UsageError(fmt::format("{} {}: expected {}.", name, text, expected));
  }
  return number;
}

std::uint64_t parse_whole(const std::string& name, const std::string& text) {
  return parse_number<std::uint64_t>(name, text, "a whole number, 0 or more");
}

// "512M", "1.5G", "4GiB" or plain bytes; the units are powers of 1024.
Parse size_parser(const std::string& name, std::uint64_t& value, std::uint64_t least, std::uint64_t most) {
  return [=, &value](const std::string& text) {
    double number = 0;
    const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    const std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy(end));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
    const bool is_unit = power != std::string_view::npos &&
                         (unit.size() < 2 || unit.substr(1) == "b" || unit.substr(1) == "ib");
    const double bytes = is_unit ? std::ldexp(number, 10 * static_cast<int>(power)) : 0;
    if (!(bytes >= static_cast<double>(least) && bytes <= static_cast<double>(most))) {
      throw UsageError(fmt::format("{} {}: expected a size with its unit, such as 512M or 4G, from {} to {}.",
                                   name, text, format_bytes(least), format_bytes(most)));
    }
    value = static_cast<std::uint64_t>(bytes);
  };
}

// CLI11's words, but for those that would mislead.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  std::string text = error.what();
  for (const std::string& word : app.remaining()) {
    if (word.starts_with('-') && word != "--") return "there is no option " + word;
  }
  if (text.find("ost 1 required") != std::string::npos)  // "Most" or "most", by version.
    return text.substr(0, text.find(':')) + " is given more than once";
  if (constexpr std::string_view kUnknown = "INI was not able to parse "; text.starts_with(kUnknown)) {
    return fmt::format(
        "--config: {} is not an option. Spell names as on the command line, and use no [sections]",
        text.substr(kUnknown.size()));
  }
  return text;
}

void declare_shared_options(CLI::App& app, Settings& settings) {
  Arguments add(app, settings);
  const auto size = [&](const char* name, std::uint64_t& value, std::uint64_t least, std::uint64_t most,
                        const std::string& help) {
    add.option(name, size_parser(name, value, least, most), help).shown_as("SIZE");
  };
  app.option_defaults()->group("Input and output");
  add.option("-o,--output", settings.output,
             "Where the table goes, by its ending: .tsv, .csv, .jsonl or .h5, and .gz or .zst after the "
             "first three. With {} in the name, numbered shards "
             "(default: TSV on standard output)")
      .shown_as("FILE");
  size("--shard-size", settings.shard_size, 1, kGiB * kGiB,
       "Cut shards at so many plain bytes (default: 256M)");
  add.option("--shard-rows", settings.shard_rows, "Cut shards at so many rows instead")
      .between(1, 1e18)
      .excludes("--shard-size");
  add.flag("--omit-header", settings.omit_header, "Write CSV or TSV without its header");
  add.flag("--for-spreadsheet", settings.for_spreadsheet,
           "Give CSV a BOM, and keep its cells from running as formulas");
  add.option("--encoding", settings.read.encoding, "The input's encoding, if it is not UTF-8")
      .shown_as("NAME");
  add.flag("--skip-bad", settings.read.skip_bad, "Skip bad records, and report them, instead of stopping");
  size("--max-record", settings.read.max_record, 1, kGiB / 2,
       "The longest record that is accepted (default: 64M)");

  app.option_defaults()->group("Running");
  size("--memory", settings.memory, 64 * kKiB, kGiB * kMiB,
       "The budget of each rank (default: a share of what Slurm, the cgroup or the node allows)");
  add.option("--scratch", settings.scratch, "Where spills go (default: $TMPDIR)").shown_as("DIR");
  size(
      "--split-size", settings.read.split_size, 1, kGiB / 4,
      fmt::format("How much of a file a rank reads at once (default: {}M)", settings.read.split_size / kMiB));
  add.option("--checkpoint", settings.checkpoint.path,
             "Save progress there; the same command again resumes from it")
      .shown_as("FILE.h5");
  add.option(
         "--checkpoint-every",
         [&](const std::string& text) { settings.checkpoint.every = CheckpointInterval::parse(text); },
         "How often: a time, or a number of iterations or splits (default: 5m)")
      .shown_as("INTERVAL")
      .needs("--checkpoint");
  add.flag("--keep-checkpoint", settings.checkpoint.keep, "Keep the checkpoint when the job is done")
      .needs("--checkpoint");
  add.option("--plan", settings.plan, "Write the job's stages as Graphviz, and stop").shown_as("FILE.dot");
  add.option("--report", settings.report,
             "Write time, records, bytes and memory by stage and rank: .json or .html")
      .shown_as("FILE");
  add.flag("-q,--quiet", settings.quiet, "Print no progress and no summary");
  app.set_config("--config", "", "Read options from a TOML file")->type_name("FILE.toml");
  app.allow_config_extras(CLI::config_extras_mode::error);
}

}  // namespace

Arguments::Option Arguments::Option::required() const { return Option(option_->required()); }

Arguments::Option Arguments::Option::between(double least, double most) const {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most
               ? ""
               : fmt::format("expected a number from {} to {}, not {}", least, most, text);
  };
  return Option(option_->check(check, ""));
}

Arguments::Option Arguments::Option::shown_as(const std::string& placeholder) const {
  return Option(option_->type_name(placeholder));
}

Arguments::Option Arguments::Option::needs(const std::string& other) const {
  return Option(option_->needs(other));
}

Arguments::Option Arguments::Option::excludes(const std::string& other) const {
  return Option(option_->excludes(other));
}

Arguments::Option Arguments::inputs(const std::string& help) {
  return option("INPUT", settings_.inputs, help).required();
}

void Arguments::default_split_size(std::uint64_t bytes) { settings_.read.split_size = bytes; }

Arguments::Option Arguments::option(const std::string& name, Parse parse, const std::string& help) {
  CLI::Option* const option = app_.add_option(
      name,
      [parse = std::move(parse)](const CLI::results_t& texts) {
        for (const std::string& text : texts) parse(as_written(text));
        return true;
      },
      help);
  return Option(option->required(is_positional(name))->type_name(is_positional(name) ? "" : "TEXT"));
}

Arguments::Option Arguments::option(const std::string& name, std::string& value, const std::string& help) {
  return option(name, [&value](const std::string& text) { value = text; }, with_default(help, value));
}

Arguments::Option Arguments::option(const std::string& name, std::uint64_t& value, const std::string& help) {
  return option(
             name, [name, &value](const std::string& text) { value = parse_whole(name, text); },
             with_default(help, value != 0 ? std::to_string(value) : ""))
      .shown_as("N");
}

Arguments::Option Arguments::option(const std::string& name, std::optional<std::uint64_t>& value,
                                    const std::string& help) {
  return option(
             name, [name, &value](const std::string& text) { value = parse_whole(name, text); }, help)
      .shown_as("N");
}

Arguments::Option Arguments::option(const std::string& name, double& value, const std::string& help) {
  return option(
             name,
             [name, &value](const std::string& text) {
               value = parse_number<double>(name, text, "a number");
             },
             with_default(help, value != 0 ? fmt::format("{}", value) : ""))
      .shown_as("NUMBER");
}

Arguments::Option Arguments::option(const std::string& name, std::optional<double>& value,
                                    const std::string& help) {
  const auto parse = [name, &value](const std::string& text) {
    value = parse_number<double>(name, text, "a number");
  };
  return option(name, parse, help).shown_as("NUMBER");
}

Arguments::Option Arguments::option(const std::string& name, std::vector<std::string>& values,
                                    const std::string& help) {
  const Option added = option(name, [&values](const std::string& text) { values.push_back(text); }, help);
  CLI::Option* const list = app_.get_options().back()->required(false)->take_all();
  if (is_positional(name)) list->expected(1, -1)->allow_extra_args();
  return added;
}

Arguments::Option Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  return Option(app_.add_flag(name, value, help));
}

Arguments::Option Arguments::choice(const std::string& name, const std::vector<std::string>& names,
                                    const std::string& initial, std::function<void(std::size_t)> choose,
                                    const std::string& help) {
  const std::string all = CLI::detail::join(names, "|");
  const auto parse = [=, choose = std::move(choose)](const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw UsageError(fmt::format("{} {}: expected one of {}.", name, text, all));
    choose(static_cast<std::size_t>(found - names.begin()));
  };
  return option(name, parse, with_default(help, initial)).shown_as(all);
}

std::vector<std::string> complete_arguments(const std::function<void(Arguments&)>& declare,
                                            const std::string& previous, const std::string& word) {
  Settings settings;
  CLI::App app;
  Arguments arguments(app, settings);
  declare(arguments);
  declare_shared_options(app, settings);
  const CLI::Option* const before = previous.starts_with('-') ? app.get_option_no_throw(previous) : nullptr;
  std::vector<std::string> candidates;
  if (before != nullptr && before->get_items_expected_max() > 0) {
    const std::string values = before->get_type_name();
    if (values.find('|') != std::string::npos) candidates = CLI::detail::split(values, '|');
  } else if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) candidates.push_back("--" + name);
    }
  }
  return candidates;
}

CommandLine parse_command_line(const std::string& invocation, const std::string& summary,
                               const std::string& example, const std::function<void(Arguments&)>& declare,
                               std::vector<std::string> words) {
  CommandLine parsed;
  CLI::App app(summary, invocation);
  if (!example.empty()) app.footer(fmt::format("Example:\n  {} {}", invocation, example));
  Arguments arguments(app, parsed.settings);
  declare(arguments);
  const std::vector<CLI::Option*> job_options = app.get_options();
  declare_shared_options(app, parsed.settings);
  // CLI11 would take a glob such as [ab]*[0-9] for a list. A final zero byte, dropped again later, prevents
  // that.
  for (std::string& word : words) {
    if (word.starts_with('[')) word += '\0';
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    parsed.help = app.help();
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}. See `{} --help`.", explain(app, error), invocation));
  }
  for (const CLI::Option* option : job_options) {
    if (option->count() == 0) continue;
    parsed.settings.job_options.push_back(option->get_name() + " " +
                                          CLI::detail::join(option->results(), as_written, " "));
  }
  parsed.settings.config_files = app.get_config_ptr()->results();
  const std::string& report = parsed.settings.report;
  if (!report.empty() && !has_ending(report, ".json") && !has_ending(report, ".html")) {
    throw UsageError(fmt::format("--report {}: end the name in .json or .html.", report));
  }
  if (const Settings& settings = parsed.settings;
      settings.shard_size + settings.shard_rows > 0 && !names_shards(settings.output)) {
    throw UsageError(fmt::format("{} needs {{}} in the output's file name, as in -o 'out/part-{{}}.tsv'.",
                                 settings.shard_rows > 0 ? "--shard-rows" : "--shard-size"));
  }
  return parsed;
}

}  // namespace rankfold

// All use of CLI11, which is slow to compile.
#include "rankfold/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "rankfold/cli/shared_options.h"

namespace rankfold {
namespace {

using Parse = std::function<void(const std::string&)>;

// CLI11 would take a glob such as [ab]*[0-9] for a list. A final zero byte, dropped again later, prevents
// that.
std::string kept_whole(const std::string& word) { return word.starts_with('[') ? word + '\0' : word; }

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
  app.option_defaults()->group("Input and output");
  add.option(
         "-o,--output", settings.output,
         "Where the table goes, by its ending: .tsv, .csv, .jsonl, .parquet or .h5, and .gz or .zst after "
         "the first three. With {} in the name, numbered shards (default: TSV on standard output)")
      .shown_as("FILE");
  declare_write_options(add, settings);
  declare_read_options(add, settings.read);
  app.option_defaults()->group("Running");
  declare_run_options(add, settings);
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
               : fmt::format("expected a number from {} to {}, not {}", least, most, as_written(text));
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

Arguments::Option Arguments::as(ValueKind kind, Option option) {
  kinds_[app_.get_options().back()] = kind;
  return option;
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
  return as(ValueKind::kParsed,
            Option(option->required(is_positional(name))->type_name(is_positional(name) ? "" : "TEXT")));
}

Arguments::Option Arguments::option(const std::string& name, std::string& value, const std::string& help) {
  return as(ValueKind::kText,
            option(name, [&value](const std::string& text) { value = text; }, with_default(help, value)));
}

Arguments::Option Arguments::option(const std::string& name, std::uint64_t& value, const std::string& help) {
  return as(ValueKind::kWhole,
            option(
                name, [name, &value](const std::string& text) { value = parse_whole(name, text); },
                with_default(help, value != 0 ? std::to_string(value) : "")))
      .shown_as("N");
}

Arguments::Option Arguments::option(const std::string& name, std::optional<std::uint64_t>& value,
                                    const std::string& help) {
  return as(ValueKind::kWhole,
            option(
                name, [name, &value](const std::string& text) { value = parse_whole(name, text); }, help))
      .shown_as("N");
}

Arguments::Option Arguments::option(const std::string& name, double& value, const std::string& help) {
  return as(ValueKind::kNumber, option(
                                    name,
                                    [name, &value](const std::string& text) {
                                      value = parse_number<double>(name, text, "a number");
                                    },
                                    with_default(help, value != 0 ? fmt::format("{}", value) : "")))
      .shown_as("NUMBER");
}

Arguments::Option Arguments::option(const std::string& name, std::optional<double>& value,
                                    const std::string& help) {
  const auto parse = [name, &value](const std::string& text) {
    value = parse_number<double>(name, text, "a number");
  };
  return as(ValueKind::kNumber, option(name, parse, help)).shown_as("NUMBER");
}

Arguments::Option Arguments::option(const std::string& name, std::vector<std::string>& values,
                                    const std::string& help) {
  const Option added = option(name, [&values](const std::string& text) { values.push_back(text); }, help);
  CLI::Option* const list = app_.get_options().back()->required(false)->take_all();
  if (is_positional(name)) list->expected(1, -1)->allow_extra_args();
  return as(ValueKind::kTexts, added);
}

Arguments::Option Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  return as(ValueKind::kFlag, Option(app_.add_flag(name, value, help)));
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
  return as(ValueKind::kChoice, option(name, parse, with_default(help, initial))).shown_as(all);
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

std::vector<OptionInfo> describe_options(const std::function<void(Arguments&)>& declare) {
  Settings settings;
  CLI::App app;
  app.set_help_flag();
  Arguments arguments(app, settings);
  declare(arguments);
  std::vector<OptionInfo> described;
  for (const CLI::Option* option : app.get_options()) {
    OptionInfo& info = described.emplace_back(OptionInfo{.name = option->get_name(),
                                                         .kind = arguments.kind_of(option),
                                                         .is_required = option->get_required(),
                                                         .placeholder = option->get_type_name(),
                                                         .help = option->get_description()});
    if (info.kind == ValueKind::kChoice) info.choices = CLI::detail::split(info.placeholder, '|');
  }
  return described;
}

Settings give_options(const std::function<void(Arguments&)>& declare, const GivenOptions& given) {
  Settings settings;
  CLI::App app;
  app.set_help_flag();
  Arguments arguments(app, settings);
  declare(arguments);
  for (const auto& [name, value] : given) app.get_option(name)->add_result(kept_whole(value));
  try {
    app.parse(std::vector<std::string>());
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain(app, error) + ".");
  }
  return settings;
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
  for (std::string& word : words) word = kept_whole(word);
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
  check_run_options(parsed.settings);
  check_shards(parsed.settings);
  return parsed;
}

}  // namespace rankfold

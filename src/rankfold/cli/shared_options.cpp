#include "rankfold/cli/shared_options.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "rankfold/base/file.h"
#include "rankfold/base/units.h"
#include "rankfold/io/output/pending_shards.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// "512M", "1.5G", "4GiB" or plain bytes; the units are powers of 1024.
auto size_parser(const std::string& name, std::uint64_t& value, std::uint64_t least, std::uint64_t most) {
  return [=, &value](const std::string& text) {
    double number = 0;
    const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    std::string unit(trim(end));
    for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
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

void declare_size(Arguments& add, const char* name, std::uint64_t& value, std::uint64_t least,
                  std::uint64_t most, const std::string& help) {
  add.option(name, size_parser(name, value, least, most), help).shown_as("SIZE");
}

}  // namespace

void declare_read_options(Arguments& add, ReadOptions& read) {
  add.option("--encoding", read.encoding, "The input's encoding, if it is not UTF-8").shown_as("NAME");
  add.flag("--skip-bad", read.skip_bad, "Skip bad records, and report them, instead of stopping");
  declare_size(add, "--max-record", read.max_record, 1, kGiB / 2,
               "The longest record that is accepted (default: 64M)");
  declare_size(add, "--split-size", read.split_size, 1, kGiB / 4,
               fmt::format("How much of a file a rank reads at once (default: {}M)", read.split_size / kMiB));
}

void declare_write_options(Arguments& add, Settings& settings) {
  declare_size(add, "--shard-size", settings.shard_size, 1, kGiB * kGiB,
               "Cut shards at so many plain bytes (default: 256M)");
  add.option("--shard-rows", settings.shard_rows, "Cut shards at so many rows instead")
      .between(1, 1e18)
      .excludes("--shard-size");
  add.flag("--omit-header", settings.omit_header, "Write CSV or TSV without its header");
  add.flag("--for-spreadsheet", settings.for_spreadsheet,
           "Give CSV a BOM, and keep its cells from running as formulas");
}

void declare_run_options(Arguments& add, Settings& settings) {
  declare_size(add, "--memory", settings.memory, 64 * kKiB, kGiB * kMiB,
               "The budget of each rank (default: a share of what Slurm, the cgroup or the node allows)");
  add.option("--scratch", settings.scratch,
             "Where spills go (default: $TMPDIR if it is on a local disk, or else the best other place)")
      .shown_as("DIR");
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
}

void check_shards(const Settings& settings) {
  if (settings.shard_size + settings.shard_rows > 0 && !names_shards(settings.output)) {
    throw UsageError(fmt::format("{} needs {{}} in the output's file name, as in -o 'out/part-{{}}.tsv'.",
                                 settings.shard_rows > 0 ? "--shard-rows" : "--shard-size"));
  }
}

void check_run_options(const Settings& settings) {
  const std::string& report = settings.report;
  if (!report.empty() && !has_ending(report, ".json") && !has_ending(report, ".html"))
    throw UsageError(fmt::format("--report {}: end the name in .json or .html.", report));
}

}  // namespace rankfold

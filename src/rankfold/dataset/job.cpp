#include "rankfold/dataset/job.h"

#include <set>

#include "rankfold/dataset/open_job.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/text/utf8.h"

namespace rankfold {

std::vector<std::string> Job::list_files(const std::vector<std::string>& names) const {
  std::set<std::string> paths;
  for (const InputFile& file : context().listings.list(names)->files()) {
    if (find_invalid_utf8(file.path) != std::string_view::npos)
      throw Error(file.path + ": the file's name is not UTF-8, as all in a result must be. Rename it.");
    paths.insert(file.path);
  }
  return {paths.begin(), paths.end()};
}

Pipeline<detail::Passages, Text> Job::read_text(const std::vector<std::string>& names,
                                                const Tokenizer& tokenizer) {
  Framing framing;
  // What --skip-bad skips is a line, so then lines stay whole.
  const bool skips_bad = context().listings.read_options(names).skip_bad;
  if (!skips_bad) {
    framing.separator_length = [tokenizer](std::string_view text) {
      return tokenizer.separator_length(text);
    };
    framing.record_noun = "word";
  }
  // A function that throws BadRecord must then lose no more than a line. The built-in ones throw none.
  const auto unit =
      skips_bad && !context().settings.is_built_in ? TextStep::Unit::kLine : TextStep::Unit::kPassage;
  return {plan_,
          std::make_shared<TextStep>(context(), "read", context().listings.list(names), framing, unit),
          {}};
}

Pipeline<detail::Lines, Text> Job::read_lines(const std::vector<std::string>& names) {
  return {
      plan_, std::make_shared<TextStep>(context(), "read", context().listings.list(names), Framing()), {}};
}

Pipeline<detail::Numbers, std::uint64_t> Job::numbers(std::string label, std::uint64_t segments,
                                                      CountingStep::Of of) {
  return {plan_, std::make_shared<CountingStep>(context(), std::move(label), segments, of), {}};
}

void run_job(MPI_Comm communicator, const Settings& settings, const std::function<void(Job&)>& body) {
  OpenJob job(communicator, settings);
  job.run([&](Job& running) {
    body(running);
    job.publish();
    if (Checkpoint* const checkpoint = running.context().coordinator->checkpoint()) checkpoint->finish();
  });
}

}  // namespace rankfold

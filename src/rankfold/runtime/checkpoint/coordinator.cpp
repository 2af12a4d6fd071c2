#include "rankfold/runtime/checkpoint/coordinator.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "rankfold/base/hash.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/checkpoint/code.h"
#include "rankfold/runtime/checkpoint/journal_file.h"
#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/name_guards.h"

namespace rankfold {
namespace {

using namespace std::chrono_literals;

// How long a signal waits for the pass to pause. One that reads no files never does.
constexpr auto kPatience = 20s;

std::string part_name(std::uint64_t number) { return fmt::format("part{}", number + 1); }

std::uint64_t number_of(const Outlet::Reader& reader) { return reader.edge().journal_number.value(); }

// For a reader that has a journal number.
Savable& saving_of(const Outlet::Reader& reader) { return dynamic_cast<Savable&>(*reader.step); }

bool saves_state(const Outlet::Reader& reader) { return saving_of(reader).saved_form() == SavedForm::kState; }

bool is_worth_saving(Step& step) {
  const auto* const savable = dynamic_cast<const Savable*>(&step);
  if (savable == nullptr || !savable->can_save()) return false;
  return savable->saved_form() != SavedForm::kSegments ||
         std::ranges::any_of(step.inputs(), [](const Edge& edge) { return edge.from->reads_in_rounds(); });
}

std::string describe_edge(const Step& step, const Edge& edge) {
  const auto* const savable = dynamic_cast<const Savable*>(&step);
  return fmt::format("{}\n{}\n{}", edge.from->label(), edge.label,
                     savable != nullptr ? savable->saved_as(step.label()) : step.label());
}

std::string describe_job(const JobIdentity& identity) {
  return fmt::format("{}\n{}\n", identity.job, fmt::join(identity.options, "\n"));
}

}  // namespace

JobIdentity Coordinator::job_identity(const JobIdentity* loop) const {
  const Settings& settings = context_.settings;
  JobIdentity identity{settings.name, settings.job_options, {}};
  if (loop != nullptr) identity = {loop->job, loop->options, {}};
  identity.options.push_back(fmt::format("--split-size {}", settings.read.split_size));
  return identity;
}

void Coordinator::add_code(const std::vector<NamedFiles>& files) {
  if (!is_on()) return;
  (checkpoint_ || has_actions_ ? late_code_ : early_code_) += describe_files(context_.world, files);
}

void Coordinator::begin_action(std::string description) {
  has_actions_ = true;
  if (!is_on()) return;
  fingerprinted_.clear();
  context_.world.broadcast(description);
  history_.seed = hash_bytes(description, history_.seed);
}

// Its result may reach later actions through the caller's memory, even if it has saved nothing.
void Coordinator::end_action() {
  if (!is_on()) return;
  depend_on_listings();
  history_.seed = hash_bytes("done" + std::exchange(late_code_, {}), history_.seed);
}

void Coordinator::continue_from(const History& history) {
  if (!is_on()) return;
  std::string bytes = pack(history);
  context_.world.broadcast(bytes);
  history_ = unpack<History>(bytes);
}

// By their contents, since a resumed job writes again what its earlier actions wrote.
void Coordinator::depend_on_files(std::vector<std::string> paths) {
  InputFingerprint files(context_.world, context_.memory, std::move(paths));
  if (const auto known = contents_.find(files.stamps()); known != contents_.end())
    files.assume_contents(known->second);
  contents_[files.stamps()] = files.contents();
  history_.seed = scramble(history_.seed ^ files.contents());
}

void Coordinator::depend_on_listings() {
  if (!has_actions_) return;
  for (const auto& [key, listed] : context_.listings.all()) {
    if (!fingerprinted_.insert(listed.inputs.get()).second) continue;
    if (listed.inputs->has_pipe() && !std::exchange(history_.has_read_pipe, true)) {
      context_.progress.warn("nothing more is saved in the checkpoint, since a pipe cannot be read again");
    }
    if (history_.has_read_pipe) continue;
    refuse_checkpoint_within(context_.settings, listed.names);
    std::vector<std::string> paths;
    for (const InputFile& file : listed.inputs->files()) paths.push_back(file.path);
    depend_on_files(std::move(paths));
    history_.seed = hash_bytes(listed.inputs->options().describe(), history_.seed);
  }
}

void Coordinator::open_checkpoint(JobIdentity identity) {
  refuse_if_read(context_, options().path);
  for (const std::string& path : identity.files) {
    if (Checkpoint::uses_name(options().path, path))
      throw UsageError(path + ": --checkpoint uses the name of this input too. Choose another --checkpoint.");
  }
  const Settings& settings = context_.settings;
  const ReadOptions& read = settings.read;
  if (!read.encoding.empty()) identity.options.push_back("--encoding " + read.encoding);
  // Then the limit decides which records are skipped.
  if (read.skip_bad) identity.options.push_back("--skip-bad --max-record " + std::to_string(read.max_record));
  std::string code = (settings.is_built_in ? "" : describe_program(context_.world)) + early_code_;
  checkpoint_ = std::make_unique<Checkpoint>(context_.world, context_.pool, options(), std::move(identity),
                                             std::move(code));
  saved_at_ = Clock::now();
}

void Coordinator::open_index(const JobIdentity* loop) {
  if (index_name_) return;
  const bool is_main = !checkpoint_;
  if (is_main) {
    JobIdentity identity = job_identity(loop);
    for (const auto& [key, listed] : context_.listings.all()) {
      if (!fingerprinted_.insert(listed.inputs.get()).second) continue;
      refuse_checkpoint_within(context_.settings, listed.names);
      for (const InputFile& file : listed.inputs->files()) identity.files.push_back(file.path);
    }
    open_checkpoint(std::move(identity));
  }
  const std::string name(is_main ? Checkpoint::kMain : "stages");
  const std::optional<Hdf5File> index = checkpoint_->open(name);
  if (index) {
    parts_ = index->attribute<std::uint64_t>("parts");
    inputs_ = load_stage_index(*index);
  }
  if (index && checkpoint_->has_unknown_code(*index)) {
    inputs_.clear();
    context_.progress.note(
        fmt::format("redid the job from its first stage on, since {} is of format version 1, which does not "
                    "say what code made it",
                    options().path));
  }
  // A run that was killed in mid-save may have left a part that the index does not count.
  while (checkpoint_->open(part_name(parts_opened_++), Checkpoint::Saved::kOnce))
    earlier_parts_ = std::min(parts_opened_, parts_);
  if (earlier_parts_ < parts_)
    throw Checkpoint::refusal(options().path,
                              checkpoint_->path_of(part_name(earlier_parts_)) + " is missing");
  index_name_ = name;
  for (std::size_t number = 0; number < history_.signatures.size(); ++number)
    claim_input(number, history_.signatures[number]);
  if (is_main && !index) save_stages();
}

// Opening the checkpoint refuses a pipe, but the job may name one later.
bool Coordinator::can_tell_input() const {
  if (history_.has_read_pipe) return false;
  return !checkpoint_ || std::ranges::none_of(context_.listings.all(), [&](const auto& keyed) {
    return !fingerprinted_.contains(keyed.second.inputs.get()) && keyed.second.inputs->has_pipe();
  });
}

// Files that the job named after the checkpoint was opened are known by their sizes and times, and
// code by its contents.
std::uint64_t Coordinator::signature_of(const std::string& description) const {
  std::uint64_t signature = hash_bytes(description + late_code_, history_.seed);
  for (const auto& [key, listed] : context_.listings.all()) {
    if (fingerprinted_.contains(listed.inputs.get())) continue;
    for (const InputFile& file : listed.inputs->files())
      signature = hash_bytes(fmt::format("{} {} {}", file.size, file.modified, file.path), signature);
  }
  return signature;
}

void Coordinator::enrol(Step& target) {
  std::set<const Step*> seen;
  if (!is_on()) return;
  depend_on_listings();
  if (can_tell_input()) enrol(target, seen);
}

// Returns whether saved work is lost by it.
bool Coordinator::claim_input(std::size_t number, std::uint64_t signature) {
  if (number < inputs_.size() && inputs_[number].signature == signature) return false;
  // Any later input may depend on this one, so all of them go.
  const bool was_begun = std::ranges::any_of(std::span(inputs_).subspan(number), &SavedInput::is_begun);
  inputs_.resize(number);
  inputs_.push_back({signature, parts_});
  return was_begun;
}

void Coordinator::enrol(Step& step, std::set<const Step*>& seen) {
  if (!seen.insert(&step).second) return;
  for (Edge& edge : step.inputs()) {
    enrol(*edge.from, seen);
    if (edge.journal_number || !is_worth_saving(step) || !edge.from->is_reproducible()) continue;
    open_index();
    const std::uint64_t signature = signature_of(describe_edge(step, edge));
    const std::size_t number = history_.signatures.size();
    if (claim_input(number, signature)) note_redone(edge.from->label() + " → " + step.label());
    history_.signatures.push_back(signature);
    edge.journal_number = number;
  }
}

void Coordinator::note_redone(const std::string& stage) const {
  context_.progress.note_at_once(
      fmt::format("redid the job from the stage \"{}\" on, since {} was saved with another stage, input, "
                  "output or code there",
                  stage, options().path));
}

std::uint64_t Coordinator::position_of(const Edge& edge) const {
  if (edge.is_needless) return kComplete;
  // What this run has saved is not read back: a step that is needed again is computed again.
  if (!edge.journal_number || completed_now_.contains(*edge.journal_number)) return 0;
  return inputs_[*edge.journal_number].next_split;
}

bool Coordinator::is_journalled(const Outlet::Reader& reader) const {
  return reader.edge().journal_number && !completed_now_.contains(number_of(reader));
}

void Coordinator::restore(const Outlet::Reader& reader) {
  const SavedInput& saved = inputs_[number_of(reader)];
  if (!saved.is_begun()) return;
  context_.progress.note_at_once("resumed from " + options().path);
  Step& step = *reader.step;
  Savable& savable = saving_of(reader);
  const bool has_segments = savable.saved_form() == SavedForm::kSegments;
  const auto take = [&](const Record& record, std::string_view /*framed*/) {
    const std::optional<Journal::Mark> mark = has_segments ? Journal::Mark::of(record) : std::nullopt;
    if (!mark) return savable.restore(reader.input, record);
    mark->is_end ? step.end_segment(reader.input, mark->segment)
                 : step.begin_segment(reader.input, mark->segment);
  };
  for (std::uint64_t number = saved.first_part; number < earlier_parts_; ++number) {
    const Hdf5File part = Hdf5File::open(checkpoint_->path_of(part_name(number)));
    load_journal(context_.world, context_.pool, part, number_of(reader),
                 [&](std::string_view records) { framing::for_each(records, take); });
  }
}

ReadRounds* Coordinator::begin_pass(const Readers& readers) {
  const std::uint64_t position = position_of(readers.front().edge());
  bool can_pause = true;
  for (const Outlet::Reader& reader : readers) {
    if (!is_journalled(reader)) {
      can_pause = false;
      continue;
    }
    restore(reader);
    if (position == kComplete) continue;
    Journal& journal = journals_.try_emplace(number_of(reader), context_.pool).first->second;
    saving_of(reader).set_journal(reader.input, &journal);
  }
  if (!can_pause) return nullptr;
  const SavedInput& saved = inputs_[number_of(readers.front())];
  rounds_ = {position, saved.quoting_state, saved.streams,
             [this](std::uint64_t splits) { return is_due(splits >= options().every.steps); },
             [this, readers] { pause(readers); }};
  rounds_.baton = saved.baton;
  rounds_.keeps_compressed_whole = saved.keeps_compressed_whole;
  return &rounds_;
}

bool Coordinator::has_passed(double seconds) const {
  return Clock::now() - saved_at_ >= std::chrono::duration<double>(seconds);
}

bool Coordinator::is_due(bool has_enough_steps) const {
  const CheckpointInterval& every = options().every;
  return StopSignals::received() || (every.steps > 0 ? has_enough_steps : has_passed(every.seconds));
}

void Coordinator::record_position(const Readers& readers, const ReadRounds& position) {
  for (const Outlet::Reader& reader : readers) {
    if (!is_journalled(reader) || position_of(reader.edge()) == kComplete) continue;
    saving_of(reader).flush_journal(reader.input);
    SavedInput& input = inputs_[number_of(reader)];
    input = {input.signature,
             saves_state(reader) ? parts_ : input.first_part,
             position.next_split,
             position.quoting_state,
             position.streams,
             position.baton,
             position.keeps_compressed_whole};
    if (input.next_split != kComplete) continue;
    saving_of(reader).set_journal(reader.input, nullptr);
    completed_now_.insert(number_of(reader));
  }
}

void Coordinator::pause(const Readers& readers) {
  record_position(readers, rounds_);
  const bool is_passing = journals_.size() == readers.size() && std::ranges::all_of(readers, saves_state);
  save_stages();
  if (is_passing) passing_part_ = parts_ - 1;
}

void Coordinator::end_pass(const Readers& readers) {
  ReadRounds end;
  end.next_split = kComplete;
  record_position(readers, end);
}

// A later pass may not be able to pause, so finished ones are saved at once, unless they come thick and fast.
void Coordinator::save_if_worthwhile() {
  if (journals_.empty()) return;
  const double least = options().keep ? 0 : std::min(options().every.seconds, 2.0);
  if (context_.world.any(is_due(true) || has_passed(least))) save_stages();
}

void Coordinator::save_part(std::uint64_t number, std::map<std::uint64_t, Journal>& journals) {
  for (; parts_opened_ <= number; ++parts_opened_)
    checkpoint_->open(part_name(parts_opened_), Checkpoint::Saved::kOnce);
  checkpoint_->save(part_name(number),
                    [&](CheckpointWriter& file) { save_journals(context_.world, journals, file); });
}

void Coordinator::save_stages() {
  is_saving_ = true;
  if (!journals_.empty()) save_part(parts_++, journals_);
  checkpoint_->save(index_name_.value(), [&](CheckpointWriter& file) {
    file.set("parts", parts_);
    save_stage_index(context_.world, inputs_, file);
  });
  std::erase_if(journals_, [&](const auto& journal) { return completed_now_.contains(journal.first); });
  // The part stays, empty, so that a missing one can still be noticed.
  if (std::map<std::uint64_t, Journal> none; passing_part_) save_part(*passing_part_, none);
  passing_part_.reset();
  if (context_.world.any(StopSignals::received())) checkpoint_->stop();
  saved_at_ = Clock::now();
  is_saving_ = false;
}

Coordinator::LoopFiles Coordinator::enrol_loop(Step& first, JobIdentity identity,
                                               const std::string& result_options) {
  depend_on_listings();
  if (!first.is_reproducible() || !can_tell_input()) {
    throw UsageError(
        "--checkpoint cannot tell whether data from a pipe or from the program's memory has changed. Write "
        "it "
        "to a file, and read that.");
  }
  if (has_actions_) depend_on_files(std::exchange(identity.files, {}));
  LoopFiles loop;
  if (!checkpoint_ && !identity.files.empty() && first.inputs().empty()) {
    // Nothing is saved before this loop, so a signal waits for it from the start.
    begin_loop(loop);
    open_checkpoint(std::move(identity));
  } else {
    open_index(identity.files.empty() ? nullptr : &identity);
    enrol(first);
    std::string description = describe_job(identity) + first.label();
    for (const Edge& edge : first.inputs()) description += describe_edge(first, edge);
    for (const std::uint64_t signature : history_.signatures) description += fmt::format("\n{}", signature);
    loop = {fmt::format("{}{}", identity.job, ++history_.loops), signature_of(description)};
  }
  history_.seed = hash_bytes(describe_job(job_identity()) + result_options, loop.signature.value_or(0));
  return loop;
}

std::optional<Hdf5File> Coordinator::open(const LoopFiles& loop, const std::string& part) {
  std::optional<Hdf5File> file = checkpoint_->open(loop.part(part));
  if (!file || !loop.signature || file->attribute<std::uint64_t>("signature") == *loop.signature) return file;
  note_redone(loop.name);
  return std::nullopt;
}

void Coordinator::save(const LoopFiles& loop, const std::string& part,
                       const std::function<void(CheckpointWriter&)>& fill) {
  checkpoint_->save(loop.part(part), [&](CheckpointWriter& file) {
    if (loop.signature) file.set("signature", *loop.signature);
    fill(file);
  });
  saved_at_ = Clock::now();
}

void Coordinator::between_iterations(std::uint64_t done, const std::function<void()>& save_state) {
  const std::uint64_t steps = options().every.steps;
  if (!context_.world.any(is_due(steps > 0 && done > 0 && done % steps == 0))) return;
  save_state();
  if (context_.world.any(StopSignals::received())) checkpoint_->stop();
}

void Coordinator::poll() {
  if (checkpoint_) checkpoint_->keep_alive();
  if (!is_on() || is_saving_ || !running_loops_.empty() || !StopSignals::received()) return;
  if (!checkpoint_) {
    throw Error("stopped by a signal, with nothing new to save. Run the same command to resume.",
                ExitCode::kStopped);
  }
  if (!index_name_) return;
  if (!signalled_at_) signalled_at_ = Clock::now();
  const bool has_unsaved_work = !journals_.empty();
  if (!has_unsaved_work || Clock::now() > *signalled_at_ + kPatience) checkpoint_->stop();
}

}  // namespace rankfold

#include "rankfold/runtime/checkpoint/stage_checkpoints.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/hash.h"
#include "rankfold/runtime/checkpoint/checkpoint.h"
#include "rankfold/runtime/checkpoint/journal_file.h"

namespace rankfold {
namespace {

using namespace std::chrono_literals;

// How long a signal waits for the pass to pause. One that reads no text files never does.
constexpr auto kPatience = 20s;

std::string part_name(std::uint64_t number) { return fmt::format("part{}", number + 1); }

const std::optional<std::uint64_t>& number_of(const Outlet::Reader& reader) {
  return reader.edge().journal_number;
}

}  // namespace

bool StageCheckpoints::open() {
  const Settings& settings = context_.settings;
  if (checkpoint_ != nullptr) return true;
  if (settings.checkpoint.path.empty() || context_.checkpoint) return false;
  JobIdentity identity{settings.name, settings.job_options, {}};
  identity.options.push_back(fmt::format("--split-size {}", settings.read.split_size));
  for (const auto& [names, listing] : context_.listings) {
    context_.refuse_checkpoint_within(names);
    fingerprinted_.insert(listing.get());
    for (const InputFile& file : listing->files()) identity.files.push_back(file.path);
  }
  Checkpoint& checkpoint = context_.open_checkpoint(std::move(identity));
  const std::optional<Hdf5File> index = checkpoint.open(Checkpoint::kMain);
  if (index) load_index(*index);
  // A run that was killed in mid-save may have left a part that the index does not count.
  while (checkpoint.open(part_name(parts_opened_++))) earlier_parts_ = std::min(parts_opened_, parts_);
  if (earlier_parts_ < parts_)
    throw Checkpoint::refusal(settings.checkpoint.path,
                              checkpoint.path_of(part_name(earlier_parts_)) + " is missing");
  if (parts_ > 0) context_.progress.note("resumed from " + settings.checkpoint.path);
  checkpoint_ = &checkpoint;
  if (!index) save();
  return true;
}

void StageCheckpoints::load_index(const Hdf5File& file) {
  parts_ = file.attribute<std::uint64_t>("parts");
  const auto column = [&](const char* name) { return file.dataset(name).read_all<std::uint64_t>(); };
  const std::vector<std::uint64_t> signatures = column("signature");
  const std::vector<std::uint64_t> splits = column("next_split");
  const std::vector<std::uint64_t> states = column("quoting_state");
  for (std::size_t input = 0; input < signatures.size(); ++input) {
    inputs_.push_back({signatures[input], splits.at(input), states.at(input)});
  }
  const std::vector<std::uint64_t> streams = column("streams");
  for (std::size_t at = 0; at + 2 < streams.size(); at += 3)
    inputs_.at(streams[at]).streams.push_back({streams[at + 1], streams[at + 2]});
}

// Files that the job named after the checkpoint was opened are known by their sizes and times.
std::uint64_t StageCheckpoints::signature_of(const Step& step, const Edge& edge) const {
  std::uint64_t signature =
      hash_bytes(fmt::format("{}\n{}\n{}", edge.from->label(), edge.label, step.label()));
  for (const auto& [names, listing] : context_.listings) {
    if (fingerprinted_.contains(listing.get())) continue;
    for (const InputFile& file : listing->files()) {
      signature = hash_bytes(fmt::format("{} {} {}", file.size, file.modified, file.path), signature);
    }
  }
  return signature;
}

void StageCheckpoints::enrol(Step& target) {
  std::set<const Step*> seen;
  if (!context_.settings.checkpoint.path.empty()) enrol(target, seen);
}

void StageCheckpoints::enrol(Step& step, std::set<const Step*>& seen) {
  if (!seen.insert(&step).second) return;
  for (Edge& edge : step.inputs()) {
    enrol(*edge.from, seen);
    if (edge.journal_number || !step.can_save() || !edge.from->is_reproducible() || !open()) continue;
    const std::uint64_t signature = signature_of(step, edge);
    if (enrolled_ == inputs_.size()) inputs_.push_back({signature});
    if (inputs_[enrolled_].signature != signature) {
      throw Checkpoint::refusal(context_.settings.checkpoint.path,
                                "it was saved from other input, or by another version of the job");
    }
    edge.journal_number = enrolled_++;
  }
}

std::uint64_t StageCheckpoints::position_of(const Edge& edge) const {
  // What this run has saved is not read back: a step that is needed again is computed again.
  if (!edge.journal_number || completed_now_.contains(*edge.journal_number)) return 0;
  return inputs_[*edge.journal_number].next_split;
}

ReadRounds* StageCheckpoints::begin_pass(const Readers& readers) {
  const std::uint64_t position = position_of(readers.front().edge());
  bool can_pause = true;
  for (const Outlet::Reader& reader : readers) {
    if (!number_of(reader) || completed_now_.contains(*number_of(reader))) {
      can_pause = false;
      continue;
    }
    for (std::uint64_t number = 0; number < earlier_parts_; ++number) {
      const Hdf5File part = Hdf5File::open(checkpoint_->path_of(part_name(number)));
      load_journal(context_.world, context_.pool, part, *number_of(reader), [&](std::string_view records) {
        framing::for_each(records, [&](const Record& record, std::string_view /*framed*/) {
          reader.step->restore(reader.input, record);
        });
      });
    }
    if (position != kComplete)
      reader.step->set_journal(reader.input,
                               &journals_.try_emplace(*number_of(reader), context_.pool).first->second);
  }
  if (!can_pause) return nullptr;
  const CheckpointInterval& every = context_.settings.checkpoint.every;
  const Input& saved = inputs_[*number_of(readers.front())];
  rounds_ = {position, saved.quoting_state, saved.streams,
             [this, &every](std::uint64_t splits) {
               const bool is_due =
                   every.steps > 0 ? splits >= every.steps
                                   : Clock::now() - saved_at_ >= std::chrono::duration<double>(every.seconds);
               return is_due || StopSignals::received();
             },
             [this, readers] {
               record_position(readers, rounds_);
               save();
             }};
  return &rounds_;
}

void StageCheckpoints::record_position(const Readers& readers, const ReadRounds& position) {
  for (const Outlet::Reader& reader : readers) {
    if (!number_of(reader) || position_of(reader.edge()) == kComplete ||
        completed_now_.contains(*number_of(reader)))
      continue;
    reader.step->flush_journal(reader.input);
    Input& input = inputs_[*number_of(reader)];
    input = {input.signature, position.next_split, position.quoting_state, position.streams};
    if (input.next_split != kComplete) continue;
    reader.step->set_journal(reader.input, nullptr);
    completed_now_.insert(*number_of(reader));
  }
}

void StageCheckpoints::end_pass(const Readers& readers) {
  ReadRounds end;
  end.next_split = kComplete;
  record_position(readers, end);
}

// A later pass may not be able to pause, so finished ones are saved at once, unless they come thick and fast.
void StageCheckpoints::save_if_worthwhile() {
  if (journals_.empty()) return;
  const CheckpointOptions& options = context_.settings.checkpoint;
  const std::chrono::duration<double> least(
      options.keep || options.every.steps > 0 ? 0 : std::min(options.every.seconds, 2.0));
  if (!context_.world.any(Clock::now() - saved_at_ >= least || StopSignals::received())) return;
  save();
  journals_.clear();
}

void StageCheckpoints::save() {
  is_saving_ = true;
  if (!journals_.empty()) {
    for (; parts_opened_ <= parts_; ++parts_opened_) checkpoint_->open(part_name(parts_opened_));
    checkpoint_->save(part_name(parts_++),
                      [&](CheckpointWriter& file) { save_journals(context_.world, journals_, file); });
  }
  checkpoint_->save(Checkpoint::kMain, [&](CheckpointWriter& file) {
    file.set("parts", parts_);
    std::map<std::string, std::vector<std::uint64_t>> columns;
    for (std::uint64_t number = 0; const Input& input : inputs_) {
      columns["signature"].push_back(input.signature);
      columns["next_split"].push_back(input.next_split);
      columns["quoting_state"].push_back(input.quoting_state);
      for (const auto [split, blocks] : input.streams)
        columns["streams"].insert(columns["streams"].end(), {number, split, blocks});
      ++number;
    }
    for (const char* name : {"signature", "next_split", "quoting_state", "streams"}) {
      CheckpointWriter::Array& array = file.array<std::uint64_t>(name, columns[name].size());
      if (context_.world.is_root()) array.write(0, std::span(columns[name]));
    }
  });
  if (context_.world.any(StopSignals::received())) checkpoint_->stop();
  saved_at_ = Clock::now();
  is_saving_ = false;
}

void StageCheckpoints::poll() {
  if (checkpoint_ == nullptr || is_saving_ || !StopSignals::received()) return;
  if (!signalled_at_) signalled_at_ = Clock::now();
  const bool has_unsaved_work = !journals_.empty();
  if (!has_unsaved_work || Clock::now() > *signalled_at_ + kPatience) checkpoint_->stop();
}

}  // namespace rankfold

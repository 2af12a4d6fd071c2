#include "rankfold/graph/components/saved_rounds.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <utility>

#include "rankfold/base/units.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/checkpoint/journal_file.h"

namespace rankfold {
namespace {

// Calls f(its number in the file, store) for each.
template <class F>
void for_each_store(RoundState& state, F f) {
  f(0, *state.pending);
  for (std::uint64_t number = 1; RecordStore & round : state.unanswered) f(number++, round);
}

}  // namespace

struct SavedRounds::Files {
  Coordinator::LoopFiles loop;
  std::optional<Hdf5File> saved;
};

SavedRounds::SavedRounds(Context& context, Step& links, std::vector<std::string> options)
    : context_(context) {
  Coordinator& coordinator = *context.coordinator;
  if (!coordinator.is_on() || !links.is_reproducible()) return;
  files_ = std::make_unique<Files>();
  files_->loop =
      coordinator.enrol_loop(links, {.job = "components", .options = std::move(options), .files = {}}, "");
  files_->saved = coordinator.open(files_->loop, "");
}

SavedRounds::~SavedRounds() = default;

bool SavedRounds::has_state() const { return files_ && files_->saved; }

void SavedRounds::load(RoundState& state) {
  const Hdf5File file = std::exchange(files_->saved, {}).value();
  state = RoundState(context_.pool);
  state.rounds = file.attribute<std::uint64_t>("rounds");
  state.is_contracted = file.attribute<std::uint64_t>("is_contracted") != 0;
  state.is_contracted ? state.pending->reset() : state.pending->reset_for_sorting(context_.world);
  for (auto left = file.attribute<std::uint64_t>("unanswered"); left > 0; --left)
    state.unanswered.emplace_back(context_.pool).reset();
  for_each_store(state, [&](std::uint64_t number, RecordStore& store) {
    load_journal(context_.world, context_.pool, file, number, [&](std::string_view records) {
      framing::for_each(
          records, [&](const Record& record, std::string_view /*framed*/) { store.add_encoded(record); });
    });
    store.pages();
  });
  context_.progress.note(fmt::format("resumed from {} after {}", context_.coordinator->options().path,
                                     format_count(state.rounds, "round")));
}

void SavedRounds::between_rounds(RoundState& state) {
  if (!files_) return;
  World& world = context_.world;
  const std::uint64_t answered = state.rounds - state.unanswered.size();
  context_.coordinator->between_iterations(state.rounds + answered, [&] {
    std::map<std::uint64_t, Journal> journals;
    for_each_store(state, [&](std::uint64_t number, RecordStore& store) {
      Journal& journal = journals.try_emplace(number, context_.pool).first->second;
      read_records(world, store, [&](const Record& record) { journal.add(record); });
      journal.pages();
    });
    context_.coordinator->save(files_->loop, "", [&](CheckpointWriter& file) {
      file.set("rounds", state.rounds);
      file.set("is_contracted", std::uint64_t{state.is_contracted ? 1U : 0U});
      file.set("unanswered", std::uint64_t{state.unanswered.size()});
      save_journals(world, journals, file);
    });
  });
}

}  // namespace rankfold

#include "rankfold/runtime/plan.h"

#include <algorithm>
#include <set>

#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

using Readers = std::vector<Outlet::Reader>;

// The inputs that must be fed before `step` has all it needs, each after those that it depends on.
void Plan::find_unfed(Step& step, std::set<const Step*>& seen, Readers& unfed) const {
  if (!seen.insert(&step).second) return;
  for (std::size_t input = 0; input < step.inputs().size(); ++input) {
    const Edge& edge = step.inputs()[input];
    if (edge.is_fed) continue;
    if (context_.coordinator->position_of(edge) != Coordinator::kComplete)
      find_unfed(*edge.from, seen, unfed);
    unfed.push_back({&step, input});
  }
}

// The readers of the next pass. It prefers a step all of whose readers are ready, to spare it a second pass.
Readers Plan::choose_pass(const Readers& unfed) const {
  Readers choice;
  for (const Outlet::Reader& candidate : unfed) {
    Step& from = *candidate.edge().from;
    const std::uint64_t position = context_.coordinator->position_of(candidate.edge());
    if (position != Coordinator::kComplete && !std::ranges::all_of(from.inputs(), &Edge::is_fed)) continue;
    Readers readers;
    std::ranges::copy_if(unfed, std::back_inserter(readers), [&](const Outlet::Reader& reader) {
      return reader.edge().from.get() == &from &&
             context_.coordinator->position_of(reader.edge()) == position;
    });
    const bool all_ready =
        std::erase_if(readers, [](const Outlet::Reader& r) { return !r.step->can_open(r.input); }) == 0;
    if (!from.shares_passes() && !readers.empty()) readers = {readers.front()};
    if (all_ready) return readers;
    if (choice.empty()) choice = readers;
  }
  return choice;
}

void Plan::run(std::shared_ptr<Step> target) {
  if (is_dry() || is_reported()) drawing_.add(target);
  if (is_dry()) return;
  context_.coordinator->enrol(*target);
  pending_.push_back(std::move(target));
  if (gathering_ == 0) run_pending();
}

void Plan::run_now(std::shared_ptr<Step> target) {
  run(std::move(target));
  run_pending();
}

void Plan::together(const std::function<void()>& body) {
  ++gathering_;
  body();
  if (--gathering_ == 0) run_pending();
}

void Plan::run_pending() {
  for (const std::vector<std::shared_ptr<Step>> targets = std::exchange(pending_, {});;) {
    std::set<const Step*> seen;
    Readers unfed;
    for (const std::shared_ptr<Step>& target : targets) find_unfed(*target, seen, unfed);
    if (unfed.empty()) break;
    const Readers readers = choose_pass(unfed);
    // A reader may drop its inputs once it has them.
    const std::shared_ptr<Step> from = readers.front().edge().from;
    run_pass(*from, readers);
  }
}

void Plan::run_pass(Step& from, const Readers& readers) {
  const bool is_saved = context_.coordinator->position_of(readers.front().edge()) == Coordinator::kComplete;
  std::string label = is_saved ? "checkpoint" : from.label();
  for (const Outlet::Reader& reader : readers)
    label += (&reader == readers.data() ? " → " : ", ") + reader.step->label();
  run_stage(label, [&] {
    for (const Outlet::Reader& reader : readers) reader.step->open(reader.input);
    ReadRounds unbroken;
    ReadRounds* const pausing = context_.coordinator->begin_pass(readers);
    ReadRounds& rounds = pausing != nullptr ? *pausing : unbroken;
    if (readers.size() == 1) readers.front().step->plan_rounds(rounds);
    Outlet outlet(context_, readers, &rounds);
    rounds.keeps_ranks_close = outlet.waits_for_earlier_segments();
    if (!is_saved) from.produce(outlet);
    context_.coordinator->end_pass(readers);
    for (const Outlet::Reader& reader : readers) {
      reader.edge().is_fed = true;
      reader.step->close(reader.input);
    }
    return outlet.items();
  });
  context_.coordinator->save_if_worthwhile();
  for (Edge& edge : from.inputs()) edge.is_fed = edge.is_fed && (is_saved || from.keeps_data());
  // What a step that keeps its data came from is of no more use, and would pile up in a loop.
  for (const Outlet::Reader& reader : readers) {
    std::vector<Edge>& inputs = reader.step->inputs();
    if (reader.step->keeps_data() && std::ranges::all_of(inputs, &Edge::is_fed)) inputs.clear();
  }
}

void Plan::run_stage(const std::string& label, const std::function<std::uint64_t()>& work_and_count_items) {
  StageRecord stage{label, context_.progress.seconds()};
  const Traffic traffic = traffic_of(context_.world);
  const double cpu = cpu_seconds();
  const std::uint64_t spilled = context_.pool.spilled_bytes();
  context_.progress.begin(label);
  stage.items = work_and_count_items();
  stage.end = context_.progress.seconds();
  stage.traffic = traffic_of(context_.world).since(traffic);
  stage.cpu_seconds = cpu_seconds() - cpu;
  stage.bytes_spilled = context_.pool.spilled_bytes() - spilled;
  stage.peak_memory = peak_resident_bytes();
  if (is_reported()) stages_.push_back(std::move(stage));
}

}  // namespace rankfold

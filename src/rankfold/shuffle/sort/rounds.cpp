#include "rankfold/shuffle/sort/rounds.h"

#include <algorithm>
#include <iterator>

#include "rankfold/shuffle/sort/sorted_runs.h"
#include "rankfold/shuffle/sort/splitters.h"

namespace rankfold {
namespace {

// What one rank receives in a round. Beside it lie the pages that wait to be sent, a block of each run, what
// is made of the records, and a few blocks of the output file. A budget too small for those blocks spills
// whatever the rounds are, and is better off with few.
std::size_t round_share(const Memory& memory) {
  constexpr std::size_t kOutputBlocks = 3 * kMiB;
  const std::size_t limit = memory.limit();
  return limit <= kOutputBlocks ? limit / 4 : std::max((limit - kOutputBlocks) / 5, limit / 32);
}

// The search for bounds makes a few copies of the samples. The first 2 MiB of each lie beside the budget.
std::size_t room_for(const std::vector<Sample>& samples) {
  constexpr std::size_t kCopies = 3;
  return kCopies * (std::max(sample_bytes(samples), 2 * kMiB) - (2 * kMiB));
}

}  // namespace

RoundSource::RoundSource(Context& context, RecordStore& store, std::vector<Sample> samples, Compared compared)
    : context_(context),
      compared_(compared),
      samples_(std::move(samples)),
      samples_lease_(context.memory, room_for(samples_)),
      runs_(store.take_runs()) {
  pages_ = store.take_pages();
}

RoundSource::~RoundSource() = default;

std::vector<Sample> RoundSource::take_samples(const RangeEnd& end) {
  if (!end) return std::exchange(samples_, {});
  std::vector<Sample> taken;
  for (; !samples_.empty() && compared_part(samples_.back(), compared_) < *end; samples_.pop_back())
    taken.push_back(std::move(samples_.back()));
  return taken;
}

void RoundSource::take_records(const RangeEnd& end, const SortedRuns::Take& take) {
  for (; !pages_->empty(); context_.world.poll()) take(pages_->pop().bytes());
  if (runs_) runs_->take_before(end, compared_, take);
  if (!end) runs_.reset();
}

Rounds::Rounds(Context& context, std::initializer_list<RoundSource*> sources) {
  World& world = context.world;
  if (!world.any(std::ranges::any_of(sources, [](RoundSource* source) { return source->runs_ != nullptr; })))
    return;
  std::vector<Sample> samples;
  for (const RoundSource* source : sources)
    std::ranges::move(compared_parts(source->samples_, source->compared_), std::back_inserter(samples));
  const std::uint64_t bytes = world.sum(weight_of(samples));
  const std::size_t rounds = divide_up(bytes, world.ranks() * round_share(context.memory));
  if (rounds <= 1) return;
  context.pool.drop_spares();
  for (RoundSource* source : sources) {
    if (!source->runs_) source->runs_ = std::make_unique<SortedRuns>(world, context.pool);
    source->runs_->add(std::exchange(source->pages_, std::make_unique<Spool>(context.pool)));
    std::ranges::sort(source->samples_, std::greater(), &Sample::bytes);
  }
  constexpr double kSlack = 1.0 / 16;
  ends_ = bounds_at(find_quantiles(world, context.memory, std::move(samples), {bytes, rounds, kSlack}));
}

double Rounds::fraction_before(std::size_t bucket, std::size_t buckets) const {
  return static_cast<double>((round_ * buckets) + bucket) / static_cast<double>((ends_.size() + 1) * buckets);
}

}  // namespace rankfold

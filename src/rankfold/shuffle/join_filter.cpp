#include "rankfold/shuffle/join_filter.h"

namespace rankfold {

std::optional<JoinFilter> JoinFilter::build(Context& context, RecordStore& keys_from,
                                            const RecordStore& filtered) {
  constexpr double kFalsePositives = 0.02;
  World& world = context.world;
  const std::uint64_t bytes = world.sum(filtered.bytes());
  if (2 * world.sum(keys_from.bytes()) > bytes) return std::nullopt;
  const BloomShape shape = BloomSizer(kFalsePositives).shape_for(world.sum(keys_from.count()));
  // Each rank receives the whole filter, which must be small beside its share of the records.
  if (shape.words * 8 > std::min<std::uint64_t>(context.memory.limit() / 8, bytes / world.ranks() / 4))
    return std::nullopt;

  JoinFilter built(context.memory, shape);
  Spool& pages = keys_from.pages();
  for (std::size_t index = 0; index < pages.page_count(); ++index) {
    framing::for_each(pages.read(index).bytes(), [&](const Record& record, std::string_view /*framed*/) {
      built.filter_.add_hash(hash_bytes(record.key));
    });
    world.poll();
  }
  world.all_reduce(built.filter_.words(), World::Op::kOr);
  const std::uint64_t all = total_weight(world, filtered.samples());
  if (3 * total_weight(world, built.passing(filtered.samples())) > 2 * all) return std::nullopt;
  return built;
}

std::vector<Sample> JoinFilter::passing(std::vector<Sample> samples) const {
  std::erase_if(samples, [&](const Sample& sample) {
    return sample.key_size <= sample.bytes.size() &&
           !may_match(std::string_view(sample.bytes).substr(0, sample.key_size));
  });
  return samples;
}

std::uint64_t total_weight(World& world, const std::vector<Sample>& samples) {
  std::uint64_t weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  return world.sum(weight);
}

}  // namespace rankfold

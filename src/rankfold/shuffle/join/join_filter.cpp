#include "rankfold/shuffle/join/join_filter.h"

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
  keys_from.for_each([&](std::string_view records) {
    framing::for_each(records, [&](const Record& record, std::string_view /*framed*/) {
      built.filter_.add_hash(hash_bytes(record.key));
    });
    world.poll();
  });
  world.all_reduce(built.filter_.words(), World::Op::kOr);
  const std::uint64_t all = world.sum(weight_of(filtered.samples()));
  if (3 * world.sum(weight_of(built.passing(filtered.samples()))) > 2 * all) return std::nullopt;
  return built;
}

std::vector<Sample> JoinFilter::passing(std::vector<Sample> samples) const {
  std::erase_if(samples, [&](const Sample& sample) {
    return holds_whole_key(sample) && !may_match(compared_part(sample, Compared::kKey));
  });
  return samples;
}

}  // namespace rankfold

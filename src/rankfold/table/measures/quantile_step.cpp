#include "rankfold/table/measures/quantile_step.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace rankfold {
namespace {

// A group, from the key under which its values are stored.
class StoredGroup {
 public:
  StoredGroup() = default;
  StoredGroup(const MeasureLayout& layout, std::string_view stored) { reset(layout, stored); }

  void reset(const MeasureLayout& layout, std::string_view stored) {
    padded_.assign(stored).append(kIntegerBound, '\0');
    decoder_ = Decoder(stored_ = {padded_.data(), stored.size()});
    quantiles_ = layout.ranked_columns[decode<Form::kKey, std::uint64_t>(decoder_)].quantiles;
    key_ = decode<Form::kKey, std::string_view>(decoder_);
  }

  std::string_view stored() const { return stored_; }
  std::string_view key() const { return key_; }
  std::span<const MeasureLayout::Quantile> quantiles() const { return quantiles_; }

 private:
  std::string padded_;
  Decoder decoder_{{}};
  std::string_view stored_;
  std::string_view key_;
  std::span<const MeasureLayout::Quantile> quantiles_;
};

// Gives out quantiles a page at a time.
class QuantileWriter {
 public:
  QuantileWriter(PagePool& pool, Outlet& outlet) : pool_(pool), outlet_(outlet) {}

  void add(const StoredGroup& group, const Neighbours& neighbours) {
    for (std::size_t i = 0; i < group.quantiles().size(); ++i) {
      const PartialTotal total{group.quantiles()[i].accumulator, encoded({neighbours.quantile(i)})};
      if (const std::size_t bound = group.key().size() + encoded_bound(total); page_.room() < bound) {
        flush();
        page_ = pool_.allocate(bound);
      }
      char* const value = copy_bytes(page_.end(), group.key());
      char* const end = encode<Form::kValue>(value, total);
      records_.push_back({{page_.end(), value}, {value, end}});
      page_.set_end(end);
    }
  }
  void flush() {
    outlet_.emit(std::span(records_));
    records_.clear();
  }

 private:
  std::string_view encoded(const HeldTerm& value) {
    term_.resize(std::max(term_.size(), sizeof(Term) + value.encoded_bound()));
    const std::optional<Term> narrow = value.narrow();
    char* const end = store(term_.data(), narrow.value_or(Term::of(sizeof(Term), Term::kTrailing)));
    return {term_.data(), narrow ? end : value.put(end)};
  }

  PagePool& pool_;
  Outlet& outlet_;
  Page page_;
  std::vector<Record> records_;
  std::string term_;
};

}  // namespace

void QuantileStep::open(std::size_t /*input*/) {
  store_.reset_for_sorting(context().world);
  gatherer_.emplace(context().pool, layout_, store_);
}

void QuantileStep::close(std::size_t /*input*/) {
  gatherer_->flush();
  gatherer_.reset();
  find_hot_groups();
  if (!hot_.empty()) {
    take_out_hot_groups();
    search_hot_groups();
  }
  buckets_.emplace(context(), hot_.empty() ? store_ : *others_, SortedBuckets::Ties::kStayTogether);
}

// A group with half of a rank's share fills two of these parts, and so is found between them.
void QuantileStep::find_hot_groups() {
  constexpr std::size_t kPartsOfRank = 4;
  World& world = context().world;
  hot_.clear();
  if (world.ranks() == 1) return;
  std::vector<Sample> samples = store_.samples();
  std::erase_if(samples, [](const Sample& sample) { return !holds_whole_key(sample); });
  const std::uint64_t sampled = world.sum(weight_of(samples));
  // A small group is not worth the collectives of a search.
  const std::uint64_t least = std::max<std::uint64_t>(world.sum(store_.bytes()) / (2 * world.ranks()),
                                                      std::min(context().memory.limit() / 16, 256 * kKiB));
  for (const Quantile& quantile :
       find_quantiles(world, context().memory, compared_parts(std::move(samples), Compared::kKey),
                      {sampled, kPartsOfRank * world.ranks(), 0.25})) {
    if (quantile.weight >= least) hot_[quantile.bytes].values = std::make_unique<OrdinalList>(context().pool);
  }
}

void QuantileStep::take_out_hot_groups() {
  others_.emplace(context().pool).reset_for_sorting(context().world);
  const auto divide = [&](std::string_view records) {
    framing::for_each(records, [&](const Record& record, std::string_view /*framed*/) {
      const auto hot = hot_.find(record.key);
      if (hot == hot_.end()) return others_->add_encoded(record);
      hot->second.values->add(record.value);
      for_each_ordinal(record.value, [&count = hot->second.count](const char* /*ordinal*/) { ++count; });
    });
    context().world.poll();
  };
  // Pages that are given up as they are read are used again at once.
  while (!store_.pages().empty()) divide(store_.pages().pop().bytes());
  store_.for_each(divide);
  store_.take_pages();
}

void QuantileStep::search_hot_groups() {
  std::vector<std::uint64_t> counts;
  for (const auto& [stored, group] : hot_) counts.push_back(group.count);
  context().world.all_reduce(counts, World::Op::kSum);
  std::vector<OrdinalSearch> searches;
  for (auto& [stored, group] : hot_) {
    group.neighbours.ask(StoredGroup(*layout_, stored).quantiles(), counts[searches.size()]);
    searches.push_back(group.neighbours.search_in(std::move(group.values)));
  }
  find_ordinals(context().world, context().pool, std::move(searches), ListsAre::kSpreadOverRanks);
}

void QuantileStep::produce(Outlet& outlet) {
  World& world = context().world;
  QuantileWriter writer(context().pool, outlet);
  outlet.begin_segment({}, 0);
  for (std::size_t index = 0; const auto& [stored, group] : hot_) {
    if (index++ % world.ranks() == static_cast<std::size_t>(world.rank()))
      writer.add(StoredGroup(*layout_, stored), group.neighbours);
  }
  writer.flush();
  outlet.end_segment();

  SortedCursor cursor(world, context().pool);
  GroupValues values(context());
  StoredGroup group;
  buckets_->for_each(outlet,
                     [&](std::size_t /*bucket*/, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
                       for (cursor.start(std::move(records)); !cursor.at_end();) {
                         group.reset(*layout_, cursor.record().key);
                         for (; cursor.is_at(group.stored()); cursor.advance())
                           values.add(cursor.record().value);
                         writer.add(group, values.finish(group.quantiles()));
                       }
                       writer.flush();
                     });
  buckets_.reset();
  others_.reset();
  hot_.clear();
}

}  // namespace rankfold

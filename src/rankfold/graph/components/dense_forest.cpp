#include "rankfold/graph/components/dense_forest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

// Gives single links to a collector many at once.
class CollectorFeed {
 public:
  explicit CollectorFeed(LinkCollector& collector) : collector_(collector) {}  // NOLINT(*-member-init)

  void add(IntegerLink link) {
    links_[count_++] = link;
    if (count_ == links_.size()) flush();
  }
  void flush() { collector_.add(std::span(links_).first(std::exchange(count_, 0)), {}, Ways::kOne); }

 private:
  LinkCollector& collector_;
  std::array<IntegerLink, 256> links_;
  std::size_t count_ = 0;
};

}  // namespace

// The collector's limit is in proportion to both the budget and a rank's input. With a quarter of it, the
// array takes a quarter of the budget at most.
DenseForest::DenseForest(Memory& memory, LinkCollector& collector)
    : LinkReceiver(collector.integer_limit()),
      collector_(collector),
      dense_limit_(collector.small_limit() / 4),
      sets_(memory) {}

void DenseForest::unite(std::span<const IntegerLink> links, std::uint32_t highest) {
  if (highest >= sets_.limit()) sets_.grow(std::min(highest + (highest / 8) + 1, dense_limit_));
  if (journal_ == nullptr) {
    unite_all(sets_, links, [](IntegerLink /*link*/) {});
  } else {
    unite_all(sets_, links, [&](IntegerLink link) { save(link); });
  }
}

void DenseForest::save(IntegerLink link) {
  const fmt::format_int source(link.source);
  const fmt::format_int target(link.target);
  journal_->add({{source.data(), source.size()}, {target.data(), target.size()}});
}

void DenseForest::add(std::span<const IntegerLink> integers, std::span<const double> /*weights*/,
                      Ways /*ways*/) {
  links_added_ += integers.size();
  std::uint32_t highest = 0;
  for (const auto [source, target] : integers) highest = std::max({highest, source, target});
  if (highest < dense_limit_) return unite(integers, highest);

  is_all_dense_ = false;
  CollectorFeed others(collector_);
  for (const IntegerLink& link : integers) {
    if (const std::uint32_t higher = std::max(link.source, link.target); higher < dense_limit_) {
      unite({&link, 1}, higher);
    } else {
      others.add(link);
      if (journal_ != nullptr) save(link);
    }
  }
  others.flush();
}

void DenseForest::add(std::span<const std::string_view> ends, std::span<const double> /*weights*/,
                      Ways /*ways*/) {
  std::array<std::string_view, 2 * kMostLinks> others;
  std::size_t count = 0;
  for (std::size_t i = 0; i < ends.size(); i += 2) {
    const std::uint64_t source = small_integer(ends[i]);
    const std::uint64_t target = source < dense_limit_ ? small_integer(ends[i + 1]) : kNotSmallInteger;
    if (target < dense_limit_) {
      const IntegerLink link{static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(target)};
      unite({&link, 1}, std::max(link.source, link.target));
    } else {
      others[count++] = ends[i];
      others[count++] = ends[i + 1];
      if (journal_ != nullptr) journal_->add({ends[i], ends[i + 1]});
    }
  }
  links_added_ += ends.size() / 2;
  is_all_dense_ = is_all_dense_ && count == 0;
  if (count > 0) collector_.add(std::span(others).first(count), {}, Ways::kOne);
}

// A link to itself makes it a vertex, and connects nothing.
void DenseForest::add_vertex(std::string_view id) {
  add(std::array{id, id}, {}, Ways::kOne);
  --links_added_;
}

void DenseForest::restore(const Record& record) { add(std::array{record.key, record.value}, {}, Ways::kOne); }

void DenseForest::pass_on(World& world) {
  constexpr std::uint32_t kBetweenPolls = 1 << 16;
  CollectorFeed forest(collector_);
  sets_.for_each([&](std::uint32_t member, std::uint32_t root) {
    forest.add({member, root});
    if (member % kBetweenPolls == 0) world.poll();
  });
  forest.flush();
}

}  // namespace rankfold

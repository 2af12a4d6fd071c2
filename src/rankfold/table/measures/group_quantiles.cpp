#include "rankfold/table/measures/group_quantiles.h"

#include <algorithm>

#include "rankfold/shuffle/sort/integers.h"

namespace rankfold {

void Neighbours::ask(std::span<const MeasureLayout::Quantile> quantiles, std::uint64_t count) {
  wanted_.clear();
  weights_.clear();
  for (const MeasureLayout::Quantile& quantile : quantiles) {
    const auto [coefficient, scale] = quantile.fraction;
    const auto one = static_cast<std::uint64_t>(kPowersOfTen[scale]);
    const Uint128 position = Uint128{count - 1} * static_cast<std::uint64_t>(coefficient);
    const auto place = static_cast<std::uint64_t>(position / one);
    const auto weight = static_cast<std::int64_t>(position - (Uint128{place} * one));
    wanted_.push_back({place});
    wanted_.push_back({place + (weight > 0 ? 1 : 0)});
    weights_.push_back({weight, scale});
  }
}

OrdinalSearch Neighbours::search_in(std::unique_ptr<OrdinalList> list) {
  OrdinalSearch search{std::move(list), {}};
  for (WantedOrdinal& wanted : wanted_) search.wanted.push_back(&wanted);
  return search;
}

BigDecimal Neighbours::quantile(std::size_t index) const {
  BigDecimal lower(wanted_[2 * index].value.number());
  const auto [weight, scale] = weights_[index];
  if (weight == 0) return lower;
  lower += (BigDecimal(wanted_[(2 * index) + 1].value.number()) - lower) *
           BigDecimal(Decimal{weight, -static_cast<std::int32_t>(scale)});
  return lower;
}

GroupValues::GroupValues(Context& context)
    : context_(context),
      most_bytes_(std::min(context.memory.limit() / 64, 512 * kKiB)),
      few_(context.memory),
      whole_ordinals_(context.memory) {}

void GroupValues::add(std::string_view bytes) {
  for_each_ordinal(bytes, [&](const char* /*ordinal*/) { ++count_; });
  if (!many_ && size_ + bytes.size() <= most_bytes_) {
    few_.reserve(size_ + bytes.size());
    copy_bytes(few_.data() + size_, bytes);
    size_ += bytes.size();
    return;
  }
  if (!many_) {
    many_ = std::make_unique<OrdinalList>(context_.pool);
    for_each_ordinal({few_.data(), size_}, [&](const char* at) { many_->add(bytes_of_ordinal(at)); });
  }
  many_->add(bytes);
}

void GroupValues::sort_words() {
  const std::span<std::uint64_t> words = few_.as<std::uint64_t>().first(count_);
  sort_integers(words);
  for (WantedOrdinal& wanted : neighbours_.wanted()) wanted.value = {{words[wanted.place]}};
}

void GroupValues::sort_ordinals() {
  whole_ordinals_.reserve(count_ * sizeof(Ordinal));
  const std::span<Ordinal> ordinals = whole_ordinals_.as<Ordinal>().first(count_);
  std::ranges::fill(ordinals, Ordinal());
  for_each_ordinal({few_.data(), size_}, [next = ordinals.data()](const char* at) mutable {
    copy_bytes(reinterpret_cast<char*>(next++), bytes_of_ordinal(at));
  });
  std::ranges::sort(ordinals);
  for (WantedOrdinal& wanted : neighbours_.wanted()) wanted.value = ordinals[wanted.place];
}

const Neighbours& GroupValues::finish(std::span<const MeasureLayout::Quantile> quantiles) {
  neighbours_.ask(quantiles, count_);
  if (many_) {
    std::vector<OrdinalSearch> searches;
    searches.push_back(neighbours_.search_in(std::move(many_)));
    find_ordinals(context_.world, context_.pool, std::move(searches), ListsAre::kWhole);
  } else {
    size_ == count_ * sizeof(std::uint64_t) ? sort_words() : sort_ordinals();
  }
  size_ = count_ = 0;
  return neighbours_;
}

}  // namespace rankfold
